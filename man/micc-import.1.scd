micc-import(1)

# NAME

micc-import - make features or a vocabulary of other programs' vectors

# SYNOPSIS

*micc-import* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads fvecs, bvecs, NumPy's .npy (two axes, integers or floats) or the Oxford
affine text format, from files or stdin. It writes a features file with a video
for each input, or with *--centroids* a vocabulary. Vectors may have 1 to 4096
dimensions; k-means takes up to 1024.

MICC keeps a byte for each value. Whole numbers from 0 to 255, as in SIFT1M, are
kept exactly. Other values are rounded to 256 even steps from the least to the
greatest in all the inputs. That scale is recorded in the output, tools refuse to
mix files of different scales, and *micc-dump*(1) undoes it.

Only Oxford files have keypoints, and these have no orientation. Vectors without
keypoints can be clustered and counted, but not indexed.

# OPTIONS

*--from* *auto*|*fvecs*|*bvecs*|*npy*|*oxford*
	The inputs' format. *auto* knows .npy and Oxford text by their content, and
	the other two by the ending of their names.

*--centroids*
	Write a flat vocabulary that is searched exactly, in the order of the rows.

*--like* _FILE_
	Give the output the detector, descriptor and scale of _FILE_, a features file
	or a vocabulary, so that the two can be used together.

*--low* _N_, *--high* _N_
	The values that bytes 0 and 255 stand for. If one is given, the other
	defaults to 0 or 255.

*--clip*
	With *--like* or a range, a value outside the scale is an error. This clips
	such values, and says how many there were.

*--width* _N_, *--height* _N_
	The size of the picture that Oxford regions lie in. Default: the smallest
	that holds their centres.

*--files-from* _FILE_, *-0*, *-o* _FILE_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-import sift_base.fvecs | micc-kmeans -k 1000 > sift.vocab
micc-import --centroids --like x.features faiss.npy > faiss.vocab
```

# SEE ALSO

*micc*(7), *micc-dump*(1), *micc-kmeans*(1), *micc-bow*(1)
