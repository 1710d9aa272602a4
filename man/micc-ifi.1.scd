micc-ifi(1)

# NAME

micc-ifi - make an inverted file index of features and fingerprints

# SYNOPSIS

*micc-ifi* [*-c* _FILE_] [_OPTION_...] [_FEATURES_...]

# DESCRIPTION

This is the map step of making an index. It reads features files, or stdin, and writes
an index for *micc-query*(1) or *micc-ifi-merge*(1). Each feature becomes a posting
under its word, with its keyframe, Hamming signature, angle, scale and position.
The index also holds each video's name, facts and thumbnails.

It also reads fingerprints from *micc-sound*(1), before or after the features. A
fingerprint joins the video that has the same path, or else is an entry of its own.

Black, blank and colour-bar frames are left out, and a video with nothing else is
reported. The output is the same for any number of cores and either device. One
index holds at most 16,777,216 keyframes, and about as many seconds of sound.

It does not notice a video that it is given twice, or update an index.
*micc-index*(1) does both.

# OPTIONS

*-c*, *--vocabulary* _FILE_
	A vocabulary with a Hamming embedding, trained on the same detector and
	descriptor. Default: the built-in one.

*--keep-still*
	Index every feature of every keyframe once, as the paper does. By default a
	feature that does not move is indexed in its first three keyframes and
	then once in 16 seconds, and the strongest of every 32 features is also
	indexed as it would look in a negative.

*--memory* _N_
	Megabytes to stay within, 2048 by default. Postings beyond an eighth of that
	are sorted in *$TMPDIR*. A large vocabulary may need more by itself.

*--device* *auto*|*cpu*|*cuda*, *-v*, *--verbose*, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-keyframes a.mp4 b.mp4 | micc-sift | micc-ifi > x.ifi
micc-query --index x.ifi clip.mp4
```

# SEE ALSO

*micc*(7), *micc-sift*(1), *micc-sound*(1), *micc-ifi-merge*(1), *micc-query*(1)
