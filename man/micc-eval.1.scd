micc-eval(1)

# NAME

micc-eval - score the output of micc-query against ground truth

# SYNOPSIS

*micc-eval* *--truth* _PATH_ [_OPTION_...] [_MATCHES_...]

# DESCRIPTION

Reads tables with the columns *query*, *reference*, *score* and perhaps
*query_start*, *query_end*, *reference_start* and *reference_end*, as TSV, CSV or
JSON lines. A pair of videos has the score of its best row. Each figure is
printed as a name, a tab and a value:

*ap.*_QUERY_, *map*
	The average precision of each query that has copies, and their mean. A copy
	that is not listed adds 0, and among equal scores the copies rank last.

*precision*, *recall*
	The share of the listed pairs that are copies, and of the copies that are listed.

*micro_ap*, *recall_at_p99*
	The average precision of one ranking of all pairs, and its best recall at a
	precision of 0.99.

*other_moment_rate*
	The share of the *other-moment* pairs that are listed.

*time_iou*
	How well the times agree, averaged over the copies that were found. For each
	copy, the intersection over union of the true and the found times is taken in
	both videos, in tenths of a second, and the lower value counts.

*recall.*_FAMILY_
	Recall among the copies of one family.

Use *micc-query --top* for the figures of rankings, and its default output for
precision, recall and times.

# GROUND TRUTH

A *table* has the columns *query* and *reference*, with a row for each copy, and
an empty reference for a query that has none. It may have the four times and a
*family*. Pairs of the family *other-moment* count as neither right nor wrong.
All pairs that it does not list are wrong.

A *folder* holds CC_WEB_VIDEO's _Video\_List.txt_, _Seed.txt_, and _GT/GT\_1.rst_ or
_GT/GT1.rst_ and so on. The labels E, S, V, M and L, in either case, are copies; X
and -1 are not. Only a query's labelled videos are ranked, with the query itself
in first place. The extensions of names do not count, and numbers that share a
name are one video.

A file is identified by its base name. If several have the same name, the folders
above them are compared too. A message names the files that are in the matches but
not in the truth, and the copies that are in no match. It is an error if none of
the queries, or none of the references, is in the truth.

# OPTIONS

*-t*, *--truth* _PATH_
	The ground truth. Required.

*--plot* _FILE_.svg
	Also draw precision against recall, for the ranking of all pairs.

*--places* _N_
	Decimal places. Default: 3.

*--list-queries*
	Print the names of the truth's queries, and read no matches.

*--format* *table*|*tsv*|*csv*|*jsonl*
	Write a table with the columns *name* and *value*.

*--files-from* _FILE_, *-0*, *-o* _FILE_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-query -l lib --top 20 queries > ranking.tsv
micc-eval --truth truth.tsv --plot curve.svg ranking.tsv
```

# SEE ALSO

*micc*(7), *micc-query*(1)
