micc-kmeans(1)

# NAME

micc-kmeans - train a vocabulary by k-means

# SYNOPSIS

*micc-kmeans* *-k* _N_ [_OPTION_...] [_FEATURES_...]++
*micc-kmeans* *-c* _FILE_ [_OPTION_...] [_FEATURES_...]

# DESCRIPTION

Does what *micc-kmeans-init*(1) does, then rounds of *micc-kmeans-map*(1) and
*micc-kmeans-reduce*(1), and writes the same bytes as they would. GNU Parallel
runs the map tasks. Each round's objective, the sum of squared distances to the
centroids that the round started from, goes to stderr.

The features are read again in every round, so they may be larger than memory.
A pipe is first copied to *$TMPDIR*, where the partials also go. Without
*--nodes*, nothing stays there afterwards, even if the job is killed.

# OPTIONS

*-k*, *--centroids* _N_
	How many centroids to train.

*--structure* *flat*|*halves*, *--seed* _N_, *--exact*
	As in *micc-kmeans-init*(1), which also gives the limits of *-k*.

*-c*, *--vocabulary* _FILE_
	Go on from the centroids of _FILE_, which may have been trained on other data.

*-n*, *--iterations* _N_
	The most rounds. Default: 20.

*--threshold* _SHARE_
	Stop when a round lowers the objective by no more than this share of it.
	Default: 0.001.

*--he*
	Train the Hamming embedding too, as *micc-he-map*(1) and *micc-he-reduce*(1)
	do. Indexing needs it.

*--restarts* _N_
	Run from _N_ consecutive seeds, and keep the run whose last round had the
	lowest objective. Default: 1.

*--splits* _N_
	Share the files among about _N_ map tasks, at most 256. The default is one for
	each 8 cores, or several with *--nodes*. On one machine the tasks share the
	cores, so one file uses them all too.

*--nodes* _FILE_
	Run the map tasks on the machines that _FILE_ lists. A file is never divided,
	so give several for each node. Finished rounds stay in *$TMPDIR/micc-resume-*\*
	if the job is interrupted, and the same command goes on from them.

*--storage*, *--replicas*, *--node-timeout*, *--task-timeout*, *--summary*
	As in *micc-map*(1).

*-q*, *--quiet*
	Do not report the objective.

*--device* *auto*|*cpu*|*cuda*, *-v*, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-keyframes videos/*.mp4 | micc-sift > all.features
micc-kmeans -k 20000 --he -o final.vocab all.features
micc-index --vocabulary final.vocab -l new-lib videos/
```

# SEE ALSO

*micc*(7), *micc-kmeans-init*(1), *micc-kmeans-map*(1), *micc-kmeans-reduce*(1), *micc-he-map*(1), *micc-map*(1)
