micc-compare(1)

# NAME

micc-compare - say whether two videos share footage, and why

# SYNOPSIS

*micc-compare* [_OPTION_...] _QUERY_ _REFERENCE_

# DESCRIPTION

Compares two videos, still images or sound files, and prints the rows that *micc-query*(1)
would print for _QUERY_ if _REFERENCE_ were alone in a library. It needs no
library and stores nothing. If the two share no footage, it prints only the
header. Either file may be a FIFO or a member of an archive, and one may be *-* for
stdin.

Name the file that may have been edited first, since the query is seen in more
detail than the reference. The tool does not say which file
is better, or whether one may be deleted; *micc-dups*(1) does.

# THE EXPLANATION

With *--explain*, a table takes the place of the rows, for a miss as well as for a
match. It describes the stretch that scored best, and has a row for each finding
of each stage that the comparison reached. Its columns are *stage*, *finding*,
*value*, *weight* and *note*.

*features*
	How many keyframes of each file have features.

*votes*
	How many offsets between the two clocks the features suggested.

*geometry*
	In how many places the features agree on one way to lay the pictures on each
	other.

*pictures*
	Which seconds of each file were laid on each other, and how.

*signs*
	What was measured on those pictures. The *weight* is what a sign adds to the
	answer that decided, so negative weights speak against a copy. The set of
	signs may change from one release to the next.

*judge*
	The natural logarithms of the odds that the two show the same scene, and the
	same footage. A copy needs 0 or more for both.

*sound*
	How much of that stretch has sound in both files, and how much of that is the
	same. Its *weight* is added to the odds of the same footage.

*peaks*, *landmarks*, *hearing*
	The stages of a search by sound alone: how much sound each file has, how many
	offsets were followed, and what was measured at the best of them.

*verdict*
	The *score*, and last *decided_by*, which names the stage that decided and
	gives the reason in its note.

# OPTIONS

*--explain*
	Print the explanation in place of the rows.

*--format* *table*|*tsv*|*csv*|*jsonl*|*html*
	*html* writes one page with up to eight pairs of aligned frames, on which
	the parts that differ are marked, a picture of each file's sound, and the
	explanation. The page loads nothing else. See *micc*(7) for the other formats.

*--by* *picture*|*sound*|*any*
	What must be the same, as in *micc-query*(1).

*--similar*, *--min-score* _X_
	As in *micc-query*(1). They choose rows, and do not affect the explanation.

*--name* _TEXT_, *--memory* _N_, *--timeout* _N_, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, with or without a match. 1 on failure, or if a file could not be read.
2 for wrong usage. 3 if a file could be read only in part.

# EXAMPLE

```
micc-compare upload.mp4 original.mp4
micc-compare --explain upload.mp4 original.mp4
micc-compare --format html -o why.html upload.mp4 original.mp4
```

# SEE ALSO

*micc*(7), *micc-query*(1), *micc-dups*(1)
