micc-kmeans-init(1)

# NAME

micc-kmeans-init - choose the first centroids for k-means

# SYNOPSIS

*micc-kmeans-init* *-k* _N_ [_OPTION_...] [_FEATURES_...]

# DESCRIPTION

Reads features files, or stdin, and writes a vocabulary whose centroids are _N_
distinct descriptors. They are chosen by hash, so neither the order of the input
nor its division into files matters. It fails if there are fewer than _N_.

The vocabulary records the count and a checksum of all the descriptors, by which
the reducers know that they have every partial. Name all the training data here.

# OPTIONS

*-k*, *--centroids* _N_
	How many centroids to train: up to 1048576 (fewer above 128 dimensions), or
	4096 with *--structure halves*.

*--structure* *flat*|*halves*
	With *flat*, the default, each centroid and its mirror image are words. With
	*halves*, centroids are half-descriptors and a word is a pair of them, so
	1024 centroids give a million words.

*--seed* _N_
	Start from other descriptors. Default: 0.

*--exact*
	Search every centroid. Otherwise a vocabulary of 16384 centroids or more is
	searched approximately, in training and in use.

*--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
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

*micc*(7), *micc-kmeans*(1), *micc-kmeans-map*(1), *micc-kmeans-reduce*(1), *micc-sift*(1)
