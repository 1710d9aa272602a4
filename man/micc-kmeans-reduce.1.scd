micc-kmeans-reduce(1)

# NAME

micc-kmeans-reduce - turn the sums of a round of k-means into centroids

# SYNOPSIS

*micc-kmeans-reduce* [_OPTION_...] [_PARTIAL_...]

# DESCRIPTION

Adds up the partials of *micc-kmeans-map*(1), from files or stdin, and writes the
next vocabulary. Each centroid becomes the rounded mean of its descriptors. One
that received none is moved beside another, to split that cluster.

It refuses a partial that is missing, doubled or stale (made with another
vocabulary than the rest): the partials must add up to the count and checksum
of descriptors that *micc-kmeans-init*(1) recorded. They may come in any order,
or joined with *cat*(1).

The vocabulary cannot index until *micc-he-reduce*(1) has completed it.

# OPTIONS

*--combine*
	Write one partial in place of a vocabulary, and do not ask for all of them.
	Use it on each node to send less over the network.

*--other-data*
	Accept partials that do not add up to the descriptors that training began
	with. Stale and doubled ones are still refused.

*-c*, *--vocabulary* _FILE_
	Refuse partials that were not made with _FILE_. Without it, they need only
	agree with each other.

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

*micc*(7), *micc-kmeans*(1), *micc-kmeans-init*(1), *micc-kmeans-map*(1), *micc-he-map*(1)
