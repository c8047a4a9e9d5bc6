// Package taint follows the fields that a control classifies, such as tax_id, from
// where code names them to a sink: a log call, a request's body, a write to a store.
//
// Take these two files, and a control on password:
//
//	# audit.py                          # login.py
//	@dataclass                          from audit import Login, note
//	class Login:
//	    name: str                       def refuse(attempt: Login):
//	    password: str                       text = f"refused {attempt}"
//	                                        note(text)
//	def note(line):
//	    logging.info(line)
//
// The value of each expression is a list of flows. A flow starts at a name that
// spells a field, at an object of one of the project's types, or at a parameter.
// Here attempt is an object of the type Login. The f-string prints it as text, and
// a data class prints all its fields, so text holds password. The function note is
// summarised in terms of its parameter: it hands line to a sink. The caller fills
// in its argument, and [Tracker.Leaks] reports the call of note, with a trace
// through text, the field and the log call.
//
// # What a name can do
//
// A name counts only where it spells a field, since the policy gives it that
// meaning. Any other name of a variable neither hides a flow nor makes one. The
// project's functions are known by their bodies, and a library's by the usual words
// for what they do: format, len, dumps.
//
// # Limits
//
// Calls are followed eight deep, and objects four. A field beyond either limit is a
// guess, which asks for review. An answer depends on the
// functions and types that it looked into, and on the rest of their files only if
// it reports a line there.
package taint
