micc-he-map(1)

# NAME

micc-he-map - sample each word's descriptors for the Hamming embedding

# SYNOPSIS

*micc-he-map* *-c* _FILE_ [_OPTION_...] [_FEATURES_...]

# DESCRIPTION

This is the map step of training the Hamming embedding. It streams features files, or
stdin, and writes a partial for *micc-he-reduce*(1): the vocabulary and, for each
centroid, the projections of a sample of its descriptors. The sample is chosen by
hash and takes about 2 GB at most, whatever the size of the input.

Descriptors must have 128 dimensions.

# OPTIONS

*-c*, *--vocabulary* _FILE_
	The centroids. Required.

*--exact*
	As in *micc-kmeans-map*(1).

*--device* *auto*|*cpu*|*cuda*, *-v*, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-he-map -c 1.vocab x.features > x.he
micc-he-map -c 1.vocab y.features > y.he
micc-he-reduce x.he y.he > final.vocab
```

# SEE ALSO

*micc*(7), *micc-he-reduce*(1), *micc-kmeans*(1)
