// Package link binds names to what they refer to, by each language's own rules.
//
// A name is never matched by its spelling alone. It is looked up outwards from
// where it is used: enclosing functions and types, the file, its imports, and
// then what the language shows without an import, such as the rest of a Go
// package or the constants that Rails autoloads. What no declaration of the
// project answers is a library's, and keeps its full name for the catalog.
//
// Take these two files:
//
//	# net.py                      # orders.py
//	import requests               from net import store
//	store = requests.Session()    store.get(url)
//
// [Linker.Lookup] follows the import and finds that store is the [Variable] in
// net.py. [Linker.Bind] goes on to what that variable holds, by its declared type
// or else by its value, and so binds store.get to the [Library] name
// requests.Session.get. Renaming store changes nothing, and a store that is a
// dict binds to no client.
//
// Binding ignores who calls a function, so an untyped parameter is [Unknown];
// package flow can go further. The bound [References] of every file are stored,
// and are the call graph from which callers and reach are read.
//
// # What a binding depends on
//
// Each file has an outline: a version for each name that it declares, which
// digests all that this package can see of those declarations. Looking a name up
// in another file depends on that one version. So an edit to one function of a
// much imported file relinks only the files that use that function. For the same
// reason a linker reads only the abridged summary of another file, which has no
// function's body.
package link
