micc-sift(1)

# NAME

micc-sift - find and describe the local features of keyframes

# SYNOPSIS

*micc-sift* [_OPTION_...] [_KEYFRAMES_...]

# DESCRIPTION

Reads keyframes files from *micc-keyframes*(1), or standard input if none is
named, and writes one features file. For each keyframe it holds the keypoints,
strongest first, a descriptor of 128 bytes for each, and a thumbnail. A blank
keyframe has no features. Inputs may be concatenated, but must have been made
with one interval and size. A keyframe may have up to 8192x8192 pixels, and takes
40 bytes a pixel on each thread.

The output is the same for any *-j*. It can differ by rounding between
processors with different instruction sets. *micc-sift* does not decode video.

# OPTIONS

*--detector* _NAME_
	*hessian*, the default, finds blobs and saddles with their scale and
	orientation. *hessian-affine* also fits an ellipse to each, which matches
	more under strong stretching and less otherwise. *vlfeat* is VLFeat's
	Hessian-Affine detector and SIFT descriptor: a slow reference. *surf* is dlib's
	SURF, with its own descriptor of 64 bytes; it serves *micc-kmeans*(1) and
	*micc-bow*(1), and cannot be indexed.

*--descriptor* _NAME_
	*rootsift*, the default, or *sift*.

*--max-features* _N_
	The most features of one keyframe, from 1 to 100000. The default is 250.

*--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

Features can be compared only with a vocabulary made with the same detector and
descriptor. The tools that read them refuse any other.

# EXIT STATUS

0 if done; 1 if an input is truncated, corrupt or of another kind, or the output
cannot be written; 2 for wrong usage.

# EXAMPLE

```
micc-keyframes a.mp4 b.mp4 | micc-sift > x.features
micc-sift --detector hessian-affine --max-features 1000 -o y.features y.keyframes
```

# SEE ALSO

*micc*(7), *micc-keyframes*(1), *micc-kmeans*(1), *micc-ifi*(1), *micc-query*(1), *micc-dump*(1)
