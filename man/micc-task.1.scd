micc-task(1)

# NAME

micc-task - a node's part of indexing, searching and comparing

# SYNOPSIS

*micc-task run* _FILE_...++
*micc-task serve*|*peer*

# DESCRIPTION

Tools that work on nodes start this one there. You need not run it. It reads
calls on stdin and answers on stdout, in a form that is meant only for a caller
of the same version. It listens on no port and does not outlast its login.

*run*
	Does one task, which GNU Parallel has scheduled. Each _FILE_ is an input.

*serve*
	Answers a driver's short calls, one after another.

*peer*
	Answers only what nodes ask of each other: to look features up, verify a
	candidate, read a file, or take a replica. It cannot run a command, or change
	or remove a segment. Make it the forced command of the nodes' keys for each
	other, as the playbook does.

# FILES

*~/.local/share/micc/store/segments*
	The segments of scattered libraries, with a folder for each library. With
	*$MICC_STORE* they are in *$MICC_STORE/segments*.

*~/.config/micc/peers*
	If it exists, the *ssh_config*(5) by which this node reaches the others.
	Otherwise it uses their lines in the driver's list of nodes.

# OPTIONS

*--files-from* _FILE_, *-0*, *-j* _N_
	See *micc*(7).

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage, 75 if a task needs a node that
cannot be reached from here. What is wrong with a video is in the output.

# EXAMPLE

```
ssh node1 micc-task --version
```

# SEE ALSO

*micc*(7), *micc-library*(1), *micc-map*(1), *micc-worker*(1)
