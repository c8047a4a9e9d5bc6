// Package flow works out what an expression can be when one node runs it.
//
// Evaluation starts at a sink and goes backwards, only as far as it must. Names
// mean what package link binds them to. A parameter is what the call in hand gives
// it, or else what each of the callers that the node reaches does. A call of a
// library does what its row in the catalog says, and a setting has the values that
// are deployed for the node. Take:
//
//	def fetch(base): return requests.get(base + "/items")
//	fetch(os.getenv("PEER", "http://billing"))
//
// The argument of get is a concatenation whose first part is a parameter. Its one
// caller passes the result of getenv, which reads a variable and has a default. If
// the node's manifests set PEER, the [Value] is that text and "/items"; if not, it
// is "http://billing/items". Either way its [Trail] lists the places passed.
//
// The result is a list of alternatives. What cannot be known is a hole in a text,
// or an Unknown. That includes whatever a limit cuts off, so a limit always shows.
// The budget belongs to one sink, and an [Evaluator] to one stored answer, so no
// answer depends on what was asked before it.
//
// This package names no library and makes no guess from a name. Where a value is
// lost it asks its [Hints], and marks what they lead to as guessed.
package flow
