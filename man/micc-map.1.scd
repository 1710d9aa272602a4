micc-map(1)

# NAME

micc-map - run a command over splits of a list of files, on local cores or on nodes

# SYNOPSIS

*micc-map* [_OPTION_...] _COMMAND_ [_FILE_...]

# DESCRIPTION

Cuts the list of files into runs of consecutive files, by size, and runs
_COMMAND_ on each run with *bash -o pipefail*. The files are *"$@"*, which is
added at the end of a command that does not mention it. What the tasks write to
stdout is joined in the order of the list. GNU Parallel schedules them.

A task may be run more than once, so it should do nothing but write to stdout.
It succeeds with status 0, or with 3, by which MICC's tools say that some inputs
were unreadable. Its stderr is passed on when it ends.

On a node that has copies of the files, a task gets a relative name unchanged.
It gets an absolute name with the folder of the copies in front, and
*micc-keyframes*(1) records the name without that folder.
A name that starts with *-* gets *./* before it.

If *micc-map* is interrupted or runs out of nodes, finished outputs stay in
*$TMPDIR/micc-resume-*\*, and the same command on the same files goes on from
them. *$TMPDIR* needs room for all the outputs.

# OPTIONS

*--static* _FILE_
	A file that every task needs, sent once to each node. It may be repeated.
	Tasks find the files under their relative names, or as *$MICC_STATIC_1*,
	*$MICC_STATIC_2* and so on.

*--reduce* _COMMAND_
	Run this here at the end, with the tasks' outputs as *"$@"*, and write its
	output in place of theirs.

*--splits* _N_
	Make about _N_ tasks of equal size. By default each slot gets about five,
	and the later ones are smaller. A task has at most 400 files, and a file is
	never divided.

*--task-cores* _N_
	A node has a slot for each _N_ cores. Default: 1. *$MICC_JOBS* tells a task
	its cores, and MICC's tools take it as the default of *-j*.

*--files-from* _FILE_, *-0*, *-o* _FILE_
	See *micc*(7).

*-j*, *--jobs* _N_
	Cores to use without *--nodes*. Default: all.

# CLUSTER OPTIONS

*micc-kmeans*(1), *micc-index*(1) and *micc-query*(1) take these too.

*--nodes* _FILE_
	Use the machines that _FILE_ lists, up to 200, as for GNU Parallel's
	*--sshloginfile*: [_CORES_/][_SSH COMMAND_ ][_USER_@]_HOST_[:_PORT_] on each
	line, or *:* for this machine. Logins must need no password. A node needs
	this version of MICC on its PATH.

*--storage* *auto*|*shared*|*staged*
	With *auto*, the default, a node reads a file in place if it has one with the
	same path, size and time, and otherwise files are copied to the nodes.
	*shared* never copies an input, and fails if no node can read one. *staged*
	always uses copies.

*--replicas* _N_
	How many nodes get a copy of each input. Default: 2. Copies stay for later
	jobs, until *micc-nodes --prune* removes them.

*--node-timeout* _SECONDS_
	Give a node up after this long without a sign of life. Default: 20.

*--task-timeout* _SECONDS_
	Count a task as failed if it neither computes, reads nor writes for this long.
	Default: 600.

*--summary*
	End with a line for each node, even if stderr is no terminal.

A node that is unreachable, dies, hangs, has another version or fails a task is
named and not used again in that job, and its tasks are run elsewhere. The job
fails when a task has failed on two nodes, or when no node is left.

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage, 3 if a task ended with 3.

# EXAMPLE

```
micc-map --nodes nodes -o all.features 'micc-keyframes "$@" | micc-sift' videos/*.mp4
micc-map --nodes nodes --static final.vocab --reduce micc-ifi-merge -o all.ifi \\
    'micc-ifi -c final.vocab' *.features
```

# SEE ALSO

*micc*(7), *micc-nodes*(1), *micc-worker*(1), *parallel*(1)
