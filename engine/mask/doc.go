// Package mask quotes source for people to read, without its secrets.
//
// No list of patterns knows every way to write a password, so the mask works
// the other way round. It splits an excerpt into structure and literal values,
// hides every value, and then shows again only what a finding rests on:
//
//	os.getenv("DB_PASSWORD", "x")          os.getenv("DB_PASSWORD", "****")
//	mysql -px -h billing-db                mysql -p**** -h billing-db
//	URL: postgres://app:x@billing-db/main  URL: postgres://****@billing-db/main
//
// Three readers find the values: one for code (code.go), one for settings
// (settings.go) and one for command lines (command.go). They read a few lines
// out of context, so they are lexers, and what they cannot place they hide.
// Each hands its values to value.go, which shows names, schemes, hosts, ports,
// paths, and the words that the fact itself states (basis.go). Patterns for
// credentials and card or identity numbers come on top (patterns.go).
package mask
