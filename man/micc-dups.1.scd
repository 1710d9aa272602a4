micc-dups(1)

# NAME

micc-dups - list groups of duplicate videos, and which to keep

# SYNOPSIS

*micc-dups* [*-l* _FOLDER_] [_OPTION_]... [_PATH_]...

# DESCRIPTION

Indexes each _PATH_ as *micc-index*(1) does, then lists the groups of duplicates
among them, or in the whole library if there is no _PATH_. It deletes nothing;
*micc-tidy*(1) acts on its table.

A group starts with the best copy. Every other member is a duplicate or an
excerpt of that very file, and no file is in two groups. Links to one file are
one file, and get one row. Members of tar and zip archives are grouped too (see
*--archives* in *micc*(7)). They are always kept, and never stand in for a file.

A file that crashes the decoder, or hangs it for *--timeout* seconds, is reported
and kept. The run goes on, and the next one tries that pair once more.

What is found out is stored in the library, so the next run compares only new
videos. The run may be killed and started again. It holds the library's lock.

# WHAT IS PROVED

*keep* is *no* only if all of the following is shown for the file and a kept
one. Doubt keeps the file, and *reason* says what each of the two has.

. They are two files, and not two names for one. Both are present, and have the
  bytes that were indexed.
. The kept file is not in a wastebasket, snapshot or cache. This file is not
  open for writing, is not in a folder that a program manages, and has no
  sidecar, companion photo or extended attribute that the kept one lacks.
. Every byte of it is accounted for. It has no subtitle, chapter, tag, data
  track or unknown part that the kept file lacks.
. Every frame, at its own size, and every channel of its sound is in the kept
  file, and is no better. The pictures and the sound show which copy is the
  better, whatever the headers say.

So a dub and a captioned, watermarked, cropped or mirrored copy are all kept. An
excerpt is kept too, unless you give *--excerpts*.

With *--media image*, photos are grouped and proved in the same way. A
messenger's recompression is redundant. An edit is kept, and so is a file with
its own EXIF tags, gain map or motion video. Two shots of a burst are not a
group, and neither are a photo and its captioned copy.

With *--media sound*, sound files are grouped and proved too, but never with a
video. A recode is redundant, and so is a WAV file beside its FLAC file. A file
with its own tags, cover picture or lyrics is kept.

Sound alone never makes two videos duplicates. It settles pairs that the pictures
leave in doubt, and a dub has *other-sound* in *edits*.

# WHAT CANNOT BE PROVED

A mark or a sound that is no stronger than the coding noise around it is not
seen. Neither are bytes within a recoded frame that a decoder passes over. A
redundant file may have one more frame at its end, if that only shows the frame
before it moved a little. An original can pass for the worse copy beside a recode
that has a much higher bit rate and also a very slight filter.

*micc-dups* cannot know that a project in another folder uses a file, that
another machine is writing to it, or that you want a small copy for your phone.
Use *--protect* for such files. _duplicates.md_ in the documentation has the
details.

# OPTIONS

*-l*, *--library* _FOLDER_
	The library, as in *micc-index*(1).

*--quick*
	Index new videos as *micc-index --quick* does, and then in full only those
	that look like another. Those are compared and proved as always, but a copy
	that shares less than a minute may be missed. The next run without *--quick*
	fills in the rest of the library.

*--prefer* _DIR_
	Among complete, undamaged copies, keep the one in _DIR_. A file there is
	never redundant to one elsewhere, and a better copy elsewhere stays too.
	May be repeated, the most preferred first.

*--protect* _PATH_
	Call nothing at or below _PATH_ redundant. May be repeated. _PATH_ must
	exist.

*--excerpts*
	Let an excerpt be redundant to the whole video. Without this it is kept,
	because a cut is someone's work.

*--min-score* _X_
	Group two videos only if their best stretch scores at least _X_. Scores are
	those of *micc-query*(1), and no pair below 0.5 is ever grouped.

*--overlaps*
	Add a group for each segment that kept files share, such as the intro or the
	credits of a series. *start* and *end* say where each file has it, the head too,
	and *more_stretches* where it has it again. An aligned table has these times
	under *relation*. All the members are kept, and may be in other groups too.

*--redundant*
	Print only the absolute paths of the files that are not kept. Without *-0*, a
	name with a newline is left out.

*--one-each*
	Print only the paths of a set without duplicates: the head of each group, and
	every file that is in no group. Edited copies and excerpts are left out,
	although they are not redundant. So are files that are offline or unreadable.
	If the head only wraps a member in titles or adverts, that member is printed
	instead. That is when it fills at least half of the head and has the better
	picture, which a cut cannot have. A video never represents a photo.

*--new*
	Print only the groups whose files, or whose choice of what to keep, have
	changed since the last run with *--new*. If there are none, nothing is printed,
	not even a header, so cron sends no mail; *micc-report* and *micc-tidy* refuse
	such empty input. Runs on different folders do not disturb each other.

*--min-duration* _SECONDS_, *--max-duration* _SECONDS_, *--min-size* _SIZE_, *--max-size* _SIZE_
	Leave other files out, as if they were not there. They are still indexed. A
	_SIZE_ is in bytes, or such as *700k*, *1.5G* or *20MiB*.

*-0*, *--null*
	Paths end with NUL, in *--redundant*, *--one-each* and *--files-from*.

*--summary*
	Say on stderr how much space could be freed. On a terminal it always does. A
	folder in which every video is redundant to one elsewhere gets a line.

*--format* table|tsv|csv|jsonl, *-o* _FILE_
	How and where to write. The default is a table on a terminal, otherwise TSV.

*--nodes* _FILE_
	Index, compare and check the videos on the machines that _FILE_ lists, with the
	same result. That is always so if the library is scattered, or has videos that
	are on nodes. Those are named _HOST_:_PATH_, also for *--prefer* and
	*--protect*. *--summary* then also gives a line for each node.

The other options of *micc-index*(1) are as there: *--media*, *--files-from*, *--exclude*,
*-j*, *--memory*, *--timeout*, *--no-wait*, *--device*, *--decoder*, *-v*, those for nodes, and
*--vocabulary*, *--interval*, *--detector*, *--descriptor* and *--max-features*
for a new library.

# COLUMNS

An aligned table has the first six.

*group*, *keep*, *path*
	The group's number, *yes* or *no*, and the file. The library remembers the
	number, so a group has the same one in later runs, also when files have joined
	it, left it or been renamed. The numbers need not be in order.

*reason*
	For the first member, what made it the best. For the others, why they are
	kept or not.

*relation*
	*head* for the first member. Otherwise *identical* (the same bytes),
	*duplicate*, *excerpt* or, with *--overlaps*, *contains* or *overlap*.

*freed*
	Bytes that deleting this path would free: 0 if it is kept or has another hard
	link.

*reference*
	The kept file that it is compared with. That is the head, unless it is
	redundant to another member, as a recode of a dub is to the dub.

*score*, *start*, *end*, *reference_start*, *reference_end*, *edits*
	The longest stretch that the two share, as in *micc-query*(1).

*more_stretches*
	Any others, each as _start_-_end_@_reference_start_-_reference_end_.

*status*, *bytes*, *duration*, *width*, *height*
	The file. Without a _PATH_, offline files are listed, and always kept, until
	*micc-library*(1) forgets them. A changed file is left out until it is indexed
	again.

*redundant*, *hash*
	The opposite of *keep*, and a hash of the file's bytes. If you edit *keep*,
	leave these two alone: they tell your choices from MICC's, and show whether a
	file has changed since.

*label*
	The file's label, from *micc-library*(1).

*by*
	*picture*, *sound* or *both*, as in *micc-query*(1). It is empty for a head and
	for the same bytes.

# EXIT STATUS

0 if done, with or without duplicates; 1 if it failed; 2 for wrong usage; 3 if
some files could not be read. Those are never called redundant.

# EXAMPLES

```
micc-dups ~/Videos
micc-dups ~/Videos | micc-report -o duplicates.html
micc-dups --protect ~/Videos/masters ~/Videos | micc-tidy --to ~/spare
micc-dups --one-each --min-duration 2 clips/ > dataset.txt
```

# SEE ALSO

*micc*(7), *micc-index*(1), *micc-library*(1), *micc-query*(1), *micc-report*(1),
*micc-tidy*(1)
