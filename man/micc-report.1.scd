micc-report(1)

# NAME

micc-report - show matches, or review groups of duplicates, in one HTML page

# SYNOPSIS

*micc-report* [*-l* _FOLDER_] [*--frames* _N_] [*-o* _FILE_] [_TABLE_]

# DESCRIPTION

Reads the table of *micc-query*(1) or *micc-dups*(1) from _TABLE_ or stdin. For
each pair of files, the page shows a matching frame of each, both time lines with
the shared stretches, the facts and labels of the files and the choice of what to keep. It
can be filtered and sorted; _page.html#word_ opens with a filter.

A click on the frames plays the two files side by side and in step, beside their
difference, starting where they match or where MICC saw them differ. If the
browser cannot play them, or they are not at the same paths, it shows frames that
are stored in the page.

A match by sound shows a picture of eight seconds of each file's sound in place of
the frames. Where the pictures match, the page says whether the sound is the same,
and a click shows such pictures too.

The page is one file that needs JavaScript, and no server or network. It holds
full paths and frames of the videos, so mind whom you send it to.

The table may be TSV, CSV or JSON Lines in UTF-8, and may have been sorted,
filtered or saved by a spreadsheet. Columns are found by name. Only *query*,
*reference* and *score*, or *group*, *keep* and *path*, are needed. Relative
paths count from the present folder. JSON cannot hold a name that is not UTF-8,
so such a file gets its pictures only from TSV or CSV.

# REVIEWING

For a table of *micc-dups*, each file has these buttons and keys. With Shift, a key
applies to the whole group. The buttons at the top apply to all the files that the
filter finds. The arrow keys move, Enter compares, *u* undoes and *?* lists the keys.

*Keep* (*k*)
	It stays, and later runs do not call it redundant.

*Drop* (*d*)
	It is to be moved away. If MICC would keep it, a warning says why. The last
	copy in a group cannot be dropped. If a file that others are redundant to is
	dropped, those stay, unless a file with the same bytes stands in for them.

*Best* (*b*)
	It stays, and the group's first file is dropped in its place.

*Not a duplicate* (*n*)
	It stays, and is not listed with the group's kept files again.

*Reset* (*r*)
	It follows the advice of *micc-dups* again.

A folder in which every video is redundant to one elsewhere is one card.

The browser remembers your decisions, also for a later page in which the group
is the same. *Save decisions* (*s*) downloads _micc-decisions.tsv_ for
*micc-tidy*(1). That file covers the whole page, whatever the filter shows, and
drops the redundant files that you have not decided on too. The page itself moves
nothing. If you save again, most browsers put a number in the new file's name, so
give *micc-tidy* the newest.

# OPTIONS

*--nodes* _FILE_, *--node-timeout* _SECONDS_
	The nodes of a scattered library, as in *micc-library*(1).

*-l*, *--library* _FOLDER_
	The library, as in *micc-index*(1). If there is one, files that are offline
	are shown by the grey thumbnails that it has stored.

*--frames* _N_
	The first _N_ pairs, 20,000 by default, get large frames from the files, at
	about 20 kB a pair. The rest get thumbnails, which keeps the page small and
	quick to make.

*--several* _N_
	_N_ of those pairs, 200 by default, get frames of five moments, and the rest of
	one. Files that browsers are unlikely to play come first.

*--memory* _N_, *--timeout* _N_
	See *micc*(7). A file that exceeds either, or crashes the decoder, is named in
	a message and shown as if it were offline.

*-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 if done, with one message if some pictures could not be had; 1 if the table
could not be read, or is empty without even a header; 2 for wrong usage; 3 if a
file crashed or hung the decoder, or exceeded *--memory*. The page is then complete
but for that file's frames.

# EXAMPLES

```
micc-dups ~/Videos | micc-report -o duplicates.html
micc-tidy --to ~/spare ~/Downloads/micc-decisions.tsv
micc-query clip.mp4 | micc-report -o matches.html
```

# SEE ALSO

*micc*(7), *micc-dups*(1), *micc-query*(1), *micc-tidy*(1)
