micc-query(1)

# NAME

micc-query - find where else a video, a still image or a sound occurs

# SYNOPSIS

*micc-query* [*-l* _LIBRARY_]... [_OPTION_...] [_PATH_...]++
*micc-query* [*-c* _FILE_] *--index* _FILE_... [_OPTION_...] [_PATH_...]++
*micc-query* *--follow* [_OPTION_...] [_STREAM_]

# DESCRIPTION

Searches a library, or index files, for copies of each query, and prints a row
for each matching stretch. The queries come in order, each with its best row
first. Only the library is read, so its videos may be offline.

A _PATH_ is a video, a still image, a sound file, a folder or a tar or zip archive
of them, or a features file. Any of these but a folder may come through a FIFO, or from stdin,
which is read for *-* or if there is no _PATH_. A video is checked more closely
than its features, which carry fewer thumbnails.

If the list of *--files-from* is a pipe, each name is answered as soon as it
arrives, from the library as it is then.

A file is not matched with its own entry, which is the one with the same path and
the same bytes. Links among the folders of a path are resolved first. A link to an
indexed file does match it, and so does a new file under an indexed name. An index
given with *--index* has no hashes, so there a file with the same length, picture
size, codec and bit rate counts as having the same bytes.

A file that is met under several names is answered under each.

A query that is black, blank or colour bars throughout gets a message and no rows,
and so does a folder with no video or image.

# SOUND

By default a row means the same footage, so two videos that only share their
music are no match. A dub is still a copy. Where the pictures leave doubt, or do
not move, the sound decides whether it is one.

*--by sound* finds the same sound under any pictures. That is the default for a
query with no usable picture. It takes about two seconds of clean sound, or ten of
a noisy recording. Silence, hum and steady noise match nothing, and a query with
no other sound gets a message. A features file has no sound.

# COLUMNS

*query*, *reference*
	The two files.

*score*
	0 to 1, comparable across queries. A copy has 0.5 or more. The odds that a pair
	is a copy are about 5 to 3 at 0.5, and better than 40 to 1 at 0.75.

*kind*
	How the two files are related. They are a *duplicate* if their stretches cover
	all of both, where "all" is 90% of the time that has a picture. The query is an
	*excerpt* if they cover all of it and part of the reference, and it *contains*
	the reference in the opposite case. An *overlap* covers part of each. *similar*
	means the same scene or template, but not the same footage. *unrelated* appears
	only with *--top*, and *gap* only with *--timeline*.

*query_start*, *query_end*, *reference_start*, *reference_end*
	Seconds from the start of playback.

*speed*
	Seconds of the reference in each second of the query. It is negative if the
	query plays backwards; each start is then still the earlier time.

*query_share*, *reference_share*
	How much of each video's time with a picture the pair's stretches cover. For a
	match by sound alone, these and *kind* go by the time that has sound.

*edits*
	What turns the reference's picture into the query's: *none*, or any of
	*mirrored*, *rotated*, *cropped* (the query shows only part of it), *inset*
	(the query shows something around it, other than black bars), *negative* and
	*reversed* (it plays backwards). *other-sound* says that both files have at
	least three seconds of sound in the stretch, and that most of it differs.

*label*
	The reference's label, from *micc-library*(1), or empty.

*by*
	What is the same: *picture*, *sound* or *both*.

*outcome*, *cause*
	With *--outcomes*. They are empty except in the row that ends an answer, which
	has nothing else but the *query*. The outcome is *copy* if there is one, *none*
	if all of the query was compared, and otherwise *unjudged*. The cause says what
	was amiss.

*clock_start*, *clock_end*
	With *--follow*. When the first and the last picture of the airing were read, in
	UTC, such as 2027-01-04T19:30:12.480Z. The query's times then count from the
	start of the stream, *kind* is *contains* or *overlap*, and *query_share* is 0.

# OPTIONS

*-l*, *--library* _FOLDER_
	See *micc*(7). May be repeated, to search several libraries as one. They
	must have the same vocabulary.

*--index* _FILE_...
	Search these indexes in place of a library. The list ends at the next
	option, video, image, folder or _.features_ file.

*-c*, *--vocabulary* _FILE_
	The vocabulary of the indexes. Default: the built-in one.

*--by* *picture*|*sound*|*any*
	What must be the same. *any* gives the rows of *picture*, and those of *sound*
	that these do not cover. With *sound* and *any*, folders give their sound files
	too, unless *--media* says otherwise.

*--similar*
	Also print matches of kind *similar*: another moment from a fixed camera,
	another lecture on the same slides.

*--min-score* _X_
	Leave out the rows with a score below _X_. To see rows below 0.5, add
	*--similar* or *--top*.

*--top* _N_
	Rank _N_ references for each query, copies or not.

*--timeline*
	Give one source for each moment of a query. Its rows come in order of time,
	never overlap, and end at its cuts. A row of kind *gap*, with only the query and
	its times, stands for a part with no source. A short shot that is all but the
	same as a reference, without being shown to be a copy, has the kind *similar*;
	*--min-score 0.5* makes it a gap. It needs the video itself, and goes by pictures.
	The list of *--files-from* is read to its end first. _docs/timelines.md_ has the
	details.

*--format* *edl*|*chapters*
	Write the time line of one query as a CMX 3600 edit list, or as chapters in
	FFmpeg's metadata format. Either implies *--timeline*.

*--exit-code*
	Tell the outcome by the exit status.

*--outcomes*
	End the answer to each query with a row that has its outcome. A folder or an
	archive gets one for each file, and then one of its own. A name that is given
	twice is answered twice. A program that keeps *micc-query --files-from -* running
	can so tell when an answer is complete.

*--follow*
	Watch one pipe or growing file, and write a row about two seconds after each
	airing of a reference has ended. It goes on through joins, changes of size and
	codec, and damage, and it sees what is added to the library meanwhile. It ends
	when the pipe is closed, or on SIGINT or SIGTERM. The file of *-o* appears only
	then, so redirect stdout instead. It compares no sound. _docs/inputs.md_ has the details.

*--idle* _N_
	With *--follow*, also end when no byte has come for _N_ seconds.

*--archives*, *--name* _TEXT_
	See *micc*(7).

*--method* *full*|*baseline*|*he*|*wgc*|*he+wgc*
	All but *full*, the default, are the paper's variants: tf-idf cosine, with
	or without Hamming embedding and weak geometric consistency, then temporal
	Hough voting. They are for experiments. They verify nothing, take a shared
	logo for a copy, and read the whole index once.

*--stop-after* *burstiness*|*assignment*|*mirror*|*geometry*|*pictures*|*motion*
	Leave out the later stages of the full method, to measure what they add.

*--nodes* _FILE_
	Decode, look up and verify the queries on the machines that _FILE_ lists, with
	the same result. A scattered library is always searched there. Of any other,
	the first such query copies the segments, or the index files, to the nodes,
	where they stay. A segment with no live replica is an error.
	*--storage*, *--replicas*, *--node-timeout*, *--task-timeout* and *--summary*
	are as in *micc-map*(1).

*--memory* _N_, *--timeout* _N_
	See *micc*(7). A query that exceeds either, or crashes the decoder, counts as
	unreadable. The memory of the searches counts too, and leaves less for
	decoding, but a search is never given up. With *--nodes*, both hold for each
	task.

*--device* *auto*|*cpu*|*cuda*, *--decoder* _NAME_, *-v*, *--format* _FORMAT_, *--media* _LIST_, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, with or without matches. 1 on failure, or if no query could be read.
2 for wrong usage. 3 if some queries could not be read, or only in part.

With *--exit-code*, it is 4 if any copy was found, and 0 only if every query was
compared in full. A query with no usable picture then gives 3.

# EXAMPLE

```
micc-index -l lib videos/
micc-query -l lib clip.mp4
micc-query -l lib --format edl film.mp4 > film.edl
micc-query -l lib --by sound filmed-from-the-back-row.mp4
curl -sS https://example.org/upload.mp4 | micc-query -l lib --exit-code
ffmpeg -i rtsp://example.org/live -c copy -f mpegts - | micc-query -l lib --follow
micc-keyframes clip.mp4 | micc-sift | micc-query -l lib --format jsonl
```

# SEE ALSO

*micc*(7), *micc-index*(1), *micc-compare*(1), *micc-dups*(1), *micc-report*(1), *micc-ifi*(1)
