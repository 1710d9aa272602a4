micc-report(1)

# NAME

micc-report - show matches or groups of duplicates as one HTML page

# SYNOPSIS

*micc-report* [*-l* _FOLDER_] [*--frames* _N_] [*-o* _FILE_] [_TABLE_]

# DESCRIPTION

Reads the table of *micc-query*(1) or *micc-dups*(1) from _TABLE_ or stdin. For
each pair of files, the page shows a matching frame of each, both time lines with
the shared stretches, the facts of the files and the choice of what to keep. It
can be filtered and sorted; _page.html#word_ opens with a filter.

The page holds its pictures, loads nothing else and needs JavaScript. It shows
full paths and frames of the videos, so mind whom you send it to.

The table may be TSV, CSV or JSON Lines in UTF-8, and may have been sorted,
filtered or saved by a spreadsheet. Columns are found by name. Only *query*,
*reference* and *score*, or *group*, *keep* and *path*, are needed. Relative
paths count from the present folder. JSON cannot hold a name that is not UTF-8,
so such a file gets its pictures only from TSV or CSV.

# OPTIONS

*-l*, *--library* _FOLDER_
	The library, as in *micc-index*(1). If there is one, files that are offline
	are shown by the grey thumbnails that it has stored.

*--frames* _N_
	The first _N_ pairs, 200 by default, get large frames from the files. The rest
	get thumbnails, which keeps the page small and quick to make.

*--memory* _N_, *--timeout* _N_
	See *micc*(7). A file that exceeds either, or crashes the decoder, is named in
	a message and shown as if it were offline.

*-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 if done, with one message if some pictures could not be had; 1 if the table
could not be read, or is empty without even a header; 2 for wrong usage.

# EXAMPLES

```
micc-dups ~/Videos | micc-report -o duplicates.html
micc-query clip.mp4 | micc-report -o matches.html
```

# SEE ALSO

*micc*(7), *micc-dups*(1), *micc-query*(1)
