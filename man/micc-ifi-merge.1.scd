micc-ifi-merge(1)

# NAME

micc-ifi-merge - merge inverted file indexes into one

# SYNOPSIS

*micc-ifi-merge* [_OPTION_...] [_INDEX_...]

# DESCRIPTION

This is the reduce step of making an index. The output has the bytes that one run of
*micc-ifi*(1) over all the features, in this order, would have written. The
indexes must have been made with one vocabulary, detector and descriptor.

Every part of every input is checked. Merging streams, and takes about 100 kB
of memory for each input. An index from a pipe is first copied to *$TMPDIR*.

A video that is in two inputs is in the output twice.

# OPTIONS

*--files-from* _FILE_, *-0*, *-o* _FILE_
	See *micc*(7). The output may be one of the inputs.

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-ifi-merge x.ifi y.ifi > all.ifi
```

# SEE ALSO

*micc*(7), *micc-ifi*(1), *micc-query*(1)
