micc-dump(1)

# NAME

micc-dump - show any MICC file as JSON lines or a summary, or export vectors and pictures

# SYNOPSIS

*micc-dump* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads keyframes, features, fingerprints, vocabularies, partials, indexes and exports
from files or stdin. Streams of any kinds may follow each other. Every byte is checked, so
*micc-dump -s* also tells whether a file is whole.

By default it writes a JSON object on each line. The field *record* says what
the line is. Each stream begins with a *header*, which has its *file*, *kind*
and settings. 64-bit hashes and signatures are 16 hexadecimal digits. In names,
bytes that are not UTF-8 become U+FFFD.

*frame*, in keyframes
	*path*, *time*, *width*, *height*, *pixels* (rows from the top, joined) and
	*glimpses*, the thumbnails since the keyframe before.

*frame*, in features
	*path*, *time*, *width*, *height*, *keypoints* (x, y, a11, a12, a21 and a22 of
	each), *descriptors*, *thumbnail* and *glimpses*.

*video*
	*path* and *facts*, after the video's frames. In an index also its number
	*video*, *first_keyframe*, *keyframe_times*, *thumbnail_times*, and *blank*,
	the numbers of its blank thumbnails.

*posting*, in an index
	*word*; *keyframe*, counted through the whole stream; *signature*; *x* and
	*y*, as shares of the picture; *angle*, in 32nds of a turn; *scale*, in quarters
	of an octave.

*slice*, in fingerprints
	*path*, *track*, *time* and *peaks*, strongest first. A peak is a frame, in
	steps of 32 ms from *time*, and a bin, in steps of 7.8125 Hz.

*sound*
	*passages*, each with its *track*, *start*, *duration* and number of *slices*,
	and *damage*. In fingerprints also *path* and *facts*, after the file's slices.
	In an index also *video* and *first_slice*.

*landmark*, in an index
	*word*; *slice*, counted through the whole stream; *frame*.

*centroid* and *cell*, in a vocabulary or a Hamming-embedding partial
	*centroid*, *values* and *medians*; *cell*, *size* and *centre*.

*sum*, in a k-means partial
	*centroid*, *count* and *values*.

*sample*, in a Hamming-embedding partial
	*centroid*, *hash* and *projections*.

*label*, in an export
	*video* and *label*.

# OPTIONS

*-s*, *--summary*
	Write a table with a row for each setting and total of each stream.

*--format* *table*|*tsv*|*csv*|*jsonl*
	The summary's format. All but *jsonl* imply *--summary*.

*--format* *fvecs*|*bvecs*|*npy*|*oxford*
	Write the descriptors of features files, or the centroids of vocabularies, as
	one matrix. *bvecs* has the stored bytes. The others have the numbers that
	those stand for, *origin* + byte × *step*, as 32-bit floats or text. Oxford rows
	without a keypoint get a unit circle at (0, 0).

*--each*
	With one of those formats, write a file for each keyframe into the folder
	that *-o* names. It must be absent or empty. Its _keyframes.tsv_ gives the
	video and time of each file.

*--format* *png*
	Write the pictures of keyframes files into such a folder.

*--draw* _FEATURES_
	With *png*, draw the features that were made from these keyframes: an ellipse
	of two scales' radius, and a line along its orientation.

*--files-from* _FILE_, *-0*, *-o* _FILE_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage.

# EXAMPLE

```
micc-dump --summary x.features
micc-dump all.ifi | jq -r 'select(.record == "video").path'
micc-dump --format npy -o centroids.npy final.vocab
micc-dump --format png --draw x.features -o pictures x.keyframes
```

# SEE ALSO

*micc*(7), *micc-import*(1), *micc-bow*(1)
