// Package imports finds where one node's code uses another's.
//
// Package link says what each import leads to, and which names a file sees with no
// import at all. This package keeps the uses that a rule can object to: those that
// cross from one node to another, and those within a node whose controls have
// layers or forbid cycles. Each file's are stored, so a change is judged by the
// files whose answers differ, whether or not they were edited.
//
// Say that rooms/price.ts has
//
//	import { vat } from "~money/vat"
//
// and that a change points the alias ~money in tsconfig.json at the folder of the
// node invoices. The answer for price.ts read that file, so it is worked out again.
// It was empty and now holds a use of invoices/vat.ts, which [Finder.Compare]
// returns for the head alone.
package imports
