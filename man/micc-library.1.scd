micc-library(1)

# NAME

micc-library - list, edit and check a library

# SYNOPSIS

*micc-library list* [*--status* _STATUS_]... [_PATH_]...++
*micc-library list --ignored*++
*micc-library forget* [*--status* _STATUS_]... [_PATH_]...++
*micc-library relocate* _OLD_ _NEW_++
*micc-library ignore* [*--undo*] _FIRST_ _SECOND_++
*micc-library keep* [*--undo*] _FILE_++
*micc-library compact*++
*micc-library check* [*--repair*]

# DESCRIPTION

Works on a library made by *micc-index*(1). It never opens, changes or deletes a
video. A _PATH_ is a file, or a folder with all below it, and need not exist any
more.

*list*
	Prints a row for each name: *path*, *status*, *content*, *bytes*, *duration*,
	*width*, *height* and *cause*. Links and byte-identical copies have the same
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

*compact*
	Merges the segments, writes the catalogue afresh, and so frees the space of
	forgotten videos. *micc-index* does as much of this as searching needs.

*check*
	Reads the whole library. If a file of it is damaged, says which, and prints
	the videos that must be indexed again. *--repair* then restores or drops what
	is damaged, after which the usual *micc-index* command indexes just those
	videos.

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
	*list* and a plain *check* never wait, and need no right to write.

*-l* _FOLDER_, *--format* _FORMAT_
	See *micc*(7).

# EXIT STATUS

0 if done, 1 if it failed or *check* found damage, 2 for wrong usage.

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
