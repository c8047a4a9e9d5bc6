// Package index lets the engine analyse a whole tree at the cost of a change.
//
// # Queries and reads
//
// All analysis is written as a [Query]: a function from a key, such as a path,
// to an answer. It sees the tree only through a [Reader], which records a [Key]
// for each thing that it reads: a file, a folder's listing, a path that turned
// out to be absent, or another query's answer. An answer stands for as long as
// nothing that it read has changed. So the index never predicts that an edit
// does not matter; it only reuses what provably has the same inputs.
//
// A query can also give its answers labels. [Query.Having] lists the answers that
// have a label, which is how "who mentions ping?" is asked, and is a read even
// when nobody does. [Query.HavingIn] asks it of some groups only, such as one
// node's files. A label with a version stands for one part of a file, so that a
// reader of one declaration need not depend on all the others.
//
// # Views and layers
//
// A [View] is the index of one tree. It is a stack of immutable layers: the
// lowest holds a whole tree, and each one above holds what differs in the next.
// [Store.Open] starts from the stored view that is nearest to a tree and adds a
// layer. It works through the queries in their declared order, in which each
// asks only earlier ones, and recomputes the answers that read something changed.
//
// Say that orders/app.py calls requests.get(conf.PEER), and that a change edits
// PEER in orders/conf.py:
//
//	changed         orders/conf.py
//	outline         of conf.py: recomputed; the label of PEER has a new version
//	references      of app.py read that label: recomputed, and found the same
//	endpoints       of app.py read conf.py: recomputed, and now go to billing
//	calls of orders read those endpoints: recomputed
//
// Nothing that read only the references of app.py is looked at, nor is any other file.
//
// # On disk
//
// A layer is one file, written under a temporary name and then renamed, so
// several processes can share a store. Each block has a checksum; damage is
// [ErrDamaged], after which the caller starts again from nothing. With no folder,
// or one that cannot be written, layers live only in memory.
package index
