micc-library(1)

# NAME

micc-library - list, edit, share and check a library

# SYNOPSIS

*micc-library list* [*--status* _STATUS_]... [_PATH_]...++
*micc-library list --ignored*++
*micc-library forget* [*--status* _STATUS_]... [_PATH_]...++
*micc-library relocate* _OLD_ _NEW_++
*micc-library ignore* [*--undo*] _FIRST_ _SECOND_++
*micc-library keep* [*--undo*] _FILE_++
*micc-library label* _TABLE_++
*micc-library export* [*--hashes*] [*-o* _FILE_] [*--status* _STATUS_]... [_PATH_]...++
*micc-library merge* [*--under* _NAME_] _SOURCE_...++
*micc-library compact*++
*micc-library scatter* [*--nodes* _FILE_] [*--replicas* _N_]++
*micc-library gather* [*--nodes* _FILE_]++
*micc-library check* [*--repair*]

# DESCRIPTION

Works on a library made by *micc-index*(1). It never opens, changes or deletes a
video. A _PATH_ is a file, or a folder with all below it, and need not exist any
more.

*list*
	Prints a row for each name: *path*, *status*, *content*, *bytes*, *duration*,
	*width*, *height*, *cause* and *label*. Links and byte-identical copies have the same
	*content* number; a file that is not indexed has 0. With *--ignored*, prints
	the ignored pairs.

*forget*
	Takes files out of the library. It needs a _PATH_, a *--status* or both. The
	next *micc-index* that meets such a file adds it again, unless it is excluded.

*relocate*
	Records that what was at or below _OLD_ is now at _NEW_, as when a drive has a
	new mount point.

*ignore*
	Stops two files from being reported as copies of each other. This goes by
	their bytes, so it holds for identical copies, and after renaming or
	forgetting. *--undo* takes it back.

*keep*
	Stops *micc-dups*(1) from calling this file redundant, also after it has been
	renamed. It does not hold for the file's copies. *--undo* takes it back.

*label*
	Attaches your own ids to files. They appear in the column *label* of
	*micc-query*(1) and *micc-dups*(1). _TABLE_ is TSV, CSV or JSON Lines, or *-*
	for stdin, with the columns *path* (or *file*) and *label* (or *id*). Other
	columns are passed over. A relative path starts from the present folder. A
	label may have 1,000 bytes, and an empty one takes a file's away. A label
	follows its file when that is moved, and holds for unlabelled copies with the
	same bytes. A file whose bytes change loses it.

*export*
	Writes the chosen videos, or all, as one file for someone else to merge.

	*An export holds small pictures of every video in it:* one to four a second,
	grey, of about 68 by 38 pixels. Anyone who has the file can look at them,
	and people and scenes can be recognised. It also holds fingerprints of
	picture and sound, and each file's size, length, format and hash.

	It holds no path. Each video goes under its label or, without one or with
	*--hashes*, under a hash of its bytes. Nothing of a forgotten video is
	written, and a changed file is left out until it is indexed again.
	*--files-from* and *-0* are as in *micc*(7).

*merge*
	Adds each _SOURCE_, an export or the folder of another library, and decodes
	nothing. The library is made if there is none. A source that is damaged, or
	was made with another vocabulary or *--interval*, is refused, and then
	nothing changes. Merging the same source again adds nothing.

	The videos of an export are *offline*, and are called by their labels or
	hashes. With *--under* they are called _NAME_/_LABEL_, so that *list* _NAME_
	and *forget* _NAME_ pick them out. A library's files keep their paths, labels
	and the choices of *ignore* and *keep*. Where another video has the name
	already, the hash is added to it. An export needs its own size in *$TMPDIR*.

*compact*
	Merges the segments, writes the catalogue afresh, and so frees the space of
	forgotten videos. *micc-index* does as much of this as searching needs.

*scatter*
	Moves the segments onto the nodes, *--replicas* copies of each (2), and keeps
	later ones there. Only the catalogue and the vocabulary stay in the library's
	folder. Run it again with a higher *--replicas* to add copies.

*gather*
	Brings the segments back, and removes them from the nodes.

*check*
	Reads the whole library. If a file of it is damaged, says which, and prints
	the videos that must be indexed again. *--repair* then restores or drops what
	is damaged, after which the usual *micc-index* command indexes just those
	videos. In a scattered library each node reads its own replicas, and
	*--repair* copies sound ones in place of those that are missing, damaged or on
	a node that does not answer. It drops no segment while a listed node that has
	it is away.

# STATUSES

[[ *indexed*
:[ Can be found.
|  *partial*
:  Damaged. The part that could be read can be found.
|  *no-picture*
:  Black or blank throughout.
|  *failed*
:  Could not be read, for the reason in *cause*.
|  *not-video*
:  Named like a video, but something else.
|  *offline*
:  Not there now. If it was indexed, it can still be found.
|  *changed*
:  Written to since the last *micc-index*.

# OPTIONS

*--status* _STATUS_
	Only files with this status. May be repeated.

*--no-wait*
	Fail if another process is changing the library, instead of waiting for it.
	*list*, *export* and a plain *check* never wait, and need no right to write.

*--nodes* _FILE_, *--node-timeout* _SECONDS_
	The nodes of a scattered library, as in *micc-map*(1). Default: see
	*MICC_NODES* in *micc*(7).

*-l* _FOLDER_, *--format* _FORMAT_
	See *micc*(7).

# EXIT STATUS

0 if done, 1 if it failed or *check* found damage, 2 for wrong usage, 3 if
*label* was given files that are not indexed; it labels the others.

# EXAMPLES

See what could not be read, and forget what was deleted from one folder:

```
micc-library list -l lib --status failed --status partial
micc-library forget -l lib --status offline ~/Videos
```

Mend a library:

```
micc-library check -l lib --repair && micc-index -l lib ~/Videos
```

# SEE ALSO

*micc*(7), *micc-index*(1), *micc-query*(1)
