micc-dups(1)

# NAME

micc-dups - list groups of duplicate videos, and which to keep

# SYNOPSIS

*micc-dups* [*-l* _FOLDER_] [_OPTION_]... [_PATH_]...

# DESCRIPTION

Indexes each _PATH_ as *micc-index*(1) does, then lists the groups of duplicates
among them, or in the whole library if there is no _PATH_. It deletes nothing.

A group starts with the best copy. Every other member is a duplicate or an
excerpt of that very file, and no file is in two groups. Links to one file are
one file, and get one row.

*keep* is *no* only if deleting the file loses nothing: both it and a kept file
are present, have the bytes that were indexed, and the kept file has all of its
frames, sound, subtitles and chapters. Such a pair is decoded once to make sure.
A dub, a captioned, watermarked, cropped or mirrored copy and a still image are
all kept. So is a copy with a greater bit depth or HDR, or with a tag that the
other lacks, such as a title, a date or a place.

A file that crashes the decoder, or hangs it for *--timeout* seconds, is reported
and kept. The run goes on, and the next one tries that pair once more.

What is found out is stored in the library, so the next run compares only new
videos. The run may be killed and started again. It holds the library's lock.

# OPTIONS

*-l*, *--library* _FOLDER_
	The library, as in *micc-index*(1).

*--prefer* _DIR_
	Among complete, undamaged copies, keep the one in _DIR_. A file there is
	never redundant to one elsewhere. May be repeated, the most preferred first.

*--overlaps*
	Add groups for the matches that the others leave out, such as videos with the
	same intro. All their members are kept, and may be in other groups too.

*--redundant*
	Print only the absolute paths of the files that are not kept. Without *-0*, a
	name with a newline is left out.

*-0*, *--null*
	Paths end with NUL, both in *--redundant* and in *--files-from*.

*--summary*
	Say on stderr how much space could be freed. On a terminal it always does.

*--format* table|tsv|csv|jsonl, *-o* _FILE_
	How and where to write. The default is a table on a terminal, otherwise TSV.

*--nodes* _FILE_
	Index new videos on the machines that _FILE_ lists, as *micc-index*(1) does.
	Comparing and checking them is done here. *--summary* then also gives a line
	for each node.

*--files-from*, *--exclude*, *-j*, *--memory*, *--no-wait*, and the others of
*micc-index*(1) are as there.

# COLUMNS

An aligned table has the first six.

*group*, *keep*, *path*
	The group's number, *yes* or *no*, and the file.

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

# EXIT STATUS

0 if done, with or without duplicates; 1 if it failed; 2 for wrong usage; 3 if
some files could not be read. Those are never called redundant.

# EXAMPLES

```
micc-dups ~/Videos
micc-dups ~/Videos | micc-report -o duplicates.html
micc-dups --prefer ~/Videos/archive --redundant -0 ~/Videos | xargs -0r rm
```

# SEE ALSO

*micc*(7), *micc-index*(1), *micc-library*(1), *micc-query*(1), *micc-report*(1)
