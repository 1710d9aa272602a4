micc-he-reduce(1)

# NAME

micc-he-reduce - complete a vocabulary with its Hamming embedding

# SYNOPSIS

*micc-he-reduce* [_OPTION_...] [_PARTIAL_...]

# DESCRIPTION

Merges the partials of *micc-he-map*(1), from files or stdin, and writes the
vocabulary with the medians that give each descriptor a 64-bit signature. A word
with fewer than 8 samples uses its centroid in place of medians. The result is what
*micc-ifi*(1) and *micc-index*(1) need.

It refuses a partial that is missing, doubled or stale, as
*micc-kmeans-reduce*(1) does.

# OPTIONS

*--combine*, *--other-data*, *-c*, *--vocabulary* _FILE_
	As in *micc-kmeans-reduce*(1).

*--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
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

*micc*(7), *micc-he-map*(1), *micc-kmeans*(1), *micc-ifi*(1), *micc-index*(1)
