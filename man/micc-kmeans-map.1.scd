micc-kmeans-map(1)

# NAME

micc-kmeans-map - sum the descriptors that are nearest to each centroid

# SYNOPSIS

*micc-kmeans-map* *-c* _FILE_ [_OPTION_...] [_FEATURES_...]

# DESCRIPTION

This is the map step of a round of k-means. It streams features files, or stdin, and
writes a partial for *micc-kmeans-reduce*(1): for each centroid that is nearest
to some descriptors, their count and their sum.

It needs about 10 bytes of memory for each byte of the centroids, whatever the
size of the input.

# OPTIONS

*-c*, *--vocabulary* _FILE_
	The centroids. Required. The features must come from the same detector and
	descriptor as they did.

*--exact*
	Search every centroid even if the vocabulary asks for approximate search.
	The vocabulary that is reduced from the partial is then exact too, so give
	it to all the map tasks or to none.

*--device* *auto*|*cpu*|*cuda*, *-v*, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-kmeans-init -k 20000 x.features y.features > 0.vocab
micc-kmeans-map -c 0.vocab x.features > x.sums
micc-kmeans-map -c 0.vocab y.features > y.sums
micc-kmeans-reduce x.sums y.sums > 1.vocab
```

# SEE ALSO

*micc*(7), *micc-kmeans*(1), *micc-kmeans-init*(1), *micc-kmeans-reduce*(1)
