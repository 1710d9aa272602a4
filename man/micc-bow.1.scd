micc-bow(1)

# NAME

micc-bow - write histograms of visual words, for classifiers

# SYNOPSIS

*micc-bow* [*-c* _FILE_] [_OPTION_...] [_FEATURES_...]

# DESCRIPTION

Counts the descriptors that are nearest to each centroid of a vocabulary, and
writes a row for each keyframe or video, in the order of the input. One without
features gets a row of zeros.

There is a bin for each centroid. With the *halves* structure, which the built-in
vocabulary has, each descriptor counts twice, once for each half.

# OPTIONS

*-c*, *--vocabulary* _FILE_
	It needs no Hamming embedding. Default: the built-in one.

*--per* *keyframe*|*video*
	What a row stands for. Default: *keyframe*.

*--format* *libsvm*|*csv*|*arff*
	*libsvm*, the default, is for LIBSVM and LIBLINEAR: the class's number, then
	_centroid_+1:_value_ for each bin that is not empty. *csv* and *arff* have
	the columns *path*, *time* (for keyframes), *word_0*, *word_1* and so on, and
	*class*. Remove *path* and *time* before training on them.

*--norm* *none*|*l1*|*l2*|*root*
	*none*, the default, writes counts. *l1* writes shares, *l2* scales each row to
	unit length, and *root* writes the square roots of the shares, which suit a
	linear classifier.

*--class* _NAME_
	Give it once for each class; they are numbered from 1. A video's class is the
	innermost folder in its path that has one of the names, and a video in none
	is an error. Without classes there is no *class* column, and the number is 0.

*--device* *auto*|*cpu*|*cuda*, *-v*, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-keyframes beach city | micc-sift --detector surf > x.features
micc-kmeans -k 1000 x.features > x.vocab
micc-bow -c x.vocab --norm root --class beach --class city x.features > x.libsvm
liblinear-train x.libsvm x.model
```

# SEE ALSO

*micc*(7), *micc-sift*(1), *micc-kmeans*(1), *micc-dump*(1)
