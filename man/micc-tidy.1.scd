micc-tidy(1)

# NAME

micc-tidy - move or link spare copies, and undo that

# SYNOPSIS

*micc-tidy* [*-l* _FOLDER_] [_TABLE_]++
*micc-tidy* [*-l* _FOLDER_] *--to* _DIR_ [_TABLE_]++
*micc-tidy* [*-l* _FOLDER_] *--link* [*--journal* _FILE_] [_TABLE_]++
*micc-tidy --undo* _JOURNAL_

# DESCRIPTION

Reads the table of *micc-dups*(1), or the decisions saved from *micc-report*(1),
from _TABLE_ or stdin, and acts on the files whose *keep* is *no*. Without *--to*,
*--link* or *--undo*, it only prints what *--to* would do.

It is the only tool of MICC that touches a video. It deletes none and overwrites
nothing. Space is freed when you delete _DIR_ yourself, or at once with *--link*.

Each step is recorded in a journal before it is taken. If a run is killed or the
disk fills, run the same command again to finish, or *--undo* to go back.

The library must be the one that *micc-dups* used. It forgets the files that
move, and remembers the files that you chose to keep or marked as no duplicates.

# WHAT IS CHECKED

A file stays, with a message that says why, unless all of this holds just before
its step:

. The table keeps another file of its group. Both are there, are two files, and
  have the bytes that the table was made from.
. It is not open for writing, is not a symbolic link or the target of one that
  the library knows, and is not part of an archive, a snapshot or a version store.
. The kept file is not in an archive, a wastebasket, a cache or a _DIR_ of *micc-tidy*.
. The library has the proof that it is redundant, and it has gained no sidecar or
  attribute since. Or else you have dropped it yourself.

If either file changes or the kept one goes during the step, the step is undone.

# EDITING THE TABLE

The table may be TSV, CSV or JSON Lines in UTF-8, and may have been sorted,
filtered or saved by a spreadsheet. JSON cannot hold a name that is not UTF-8. A
row that cannot be read, or two rows that disagree about a file, stop the run
before it has done anything.

[[ *To*
:[ *Set*
|  Drop a file that MICC would keep
:  *keep* to *no*
|  Keep a redundant file from now on
:  *keep* to *yes*
|  Keep a file for this run only
:  Nothing: delete its row
|  Mark a file as no duplicate
:  *keep* to *yes*, and a new column *choice* to *not a duplicate*

Edits need the columns *redundant* and *hash* as *micc-dups* wrote them. Without
those, only files that are proved redundant go. *micc-library keep --undo* and
*micc-library ignore --undo* take choices back; *micc-tidy --undo* does not.

# OPTIONS

*--to* _DIR_
	Move _/a/b/clip.mp4_ to _DIR/a/b/clip.mp4_. _DIR_ must be new, empty, or one
	that was used so before. Only you can open the folders that are made. The
	journal is _DIR/micc-tidy.journal_, and *micc-index*(1) passes over a folder that
	has one. Folders that become empty are left.

	A sidecar moves too if the kept file has its equal, or if it only describes
	the video, as subtitles and _.nfo_, _.xmp_ and _.json_ files do. It stays if it
	also belongs to a file that stays. Other photos and documents stay.

	To another file system, a file is copied, synced and verified before it
	leaves its place. One that has another hard link is not moved there.

*--link*
	Replace each byte-identical copy by a reflink to the kept file, on a file
	system such as Btrfs or XFS, or else by a hard link. Other rows are passed
	over. A reflink stays a file of its own, which the library marks as one to keep.
	Hard links are one file: they share the kept file's times, mode and attributes,
	and an edit of one changes all. Files of two owners are not hard-linked.

*--journal* _FILE_
	The journal of *--link*. The default is _links.journal_ in the library.

*--undo* _JOURNAL_
	Put back all that the journal records, from every run that used it, with times,
	modes, owners and extended attributes. _DIR_ will do for its journal, and may
	have been renamed. A file whose place is taken stays in _DIR_. The library
	finds files again at once if it still has their bytes under another name, and
	otherwise at the next *micc-index* or *micc-dups* of their folder.

*-n*, *--dry-run*
	Only print what would be done. The columns are *action* (*move*, *link*, *keep*,
	*ignore* or *restore*), *path*, *kept* and *reason*. *--format* applies.

*--summary*
	Say on stderr what was done, and where the journal is. On a terminal it always
	does.

*--no-wait*
	Fail if another process is changing the library, instead of waiting for it.

*-l* _FOLDER_
	See *micc*(7). For *--undo*, the default is the library that the journal names.

# EXIT STATUS

0 if done; 1 if it failed, as on a full disk; 2 for wrong usage; 3 if some files
were left as they were.

# EXAMPLES

```
micc-dups ~/Videos | micc-tidy                # only look
micc-dups ~/Videos | micc-tidy --to ~/spare
micc-tidy --to ~/spare ~/Downloads/micc-decisions.tsv
micc-tidy --undo ~/spare/micc-tidy.journal
micc-dups ~/Videos | micc-tidy --link
```

# SEE ALSO

*micc*(7), *micc-dups*(1), *micc-library*(1), *micc-report*(1)
