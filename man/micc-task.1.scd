micc-task(1)

# NAME

micc-task - the map tasks of micc-index and micc-query

# SYNOPSIS

*micc-task* *segment*|*query* *-c* _VOCABULARY_ *--settings* _FILE_ _VIDEO_...++
*micc-task* *lookup* *--settings* _FILE_ _INDEX_...

# DESCRIPTION

With *--nodes*, those two tools run this one on the nodes. You need not run it.
*segment* indexes videos as *micc-index*(1) does, *query* decodes and describes queries, and
*lookup* finds the nearest postings of queries' features in shards. The settings
and the output on stdout are record streams with the messages of *cluster.proto*,
and are meant only for a driver of the same version.

# OPTIONS

*--settings* _FILE_
	From the driver. For *lookup*, it also holds the features.

*-c*, *--vocabulary* _FILE_
	The vocabulary of the library or index.

*--files-from* _FILE_, *-0*, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage. What is wrong with a video is in
the output.

# EXAMPLE

```
ssh node1 micc-task --version
```

# SEE ALSO

*micc*(7), *micc-map*(1), *micc-worker*(1)
