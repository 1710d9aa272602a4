micc-nodes(1)

# NAME

micc-nodes - show the state of a cluster's nodes

# SYNOPSIS

*micc-nodes* *--nodes* _FILE_ [_OPTION_...]

# DESCRIPTION

Logs in to every node at once, as a job would, and prints a row for each:

*state*
	*ok*, *unreachable*, *refused* for another version of MICC, or *failed*.
	*problem* says more.

*version*, *cores*, *gpus*, *load*
	The cores are those that jobs use. The GPUs are those that MICC can use. The
	load is the average over a minute.

*free_gb*, *staged_gb*
	Room on the disk of the node's store, and the size of the copies there.

*tasks*
	Tasks running now, of any driver that logs in as the same user.

# OPTIONS

*--nodes* _FILE_
	The list of nodes, as in *micc-map*(1).

*--prune* _DAYS_
	First remove the copies that no job has asked for in this many days; with 0,
	all of them, even from under a running job. Nothing else is ever removed.

*--node-timeout* _SECONDS_
	As in *micc-map*(1).

*--format* _FORMAT_, *-o* _FILE_
	See *micc*(7).

# EXIT STATUS

0 if every node is *ok*, 1 if not, 2 for wrong usage.

# EXAMPLE

```
micc-nodes --nodes nodes --prune 30
```

# SEE ALSO

*micc*(7), *micc-map*(1), *micc-worker*(1)
