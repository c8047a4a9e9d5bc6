// Package reach says which code outside its own a node runs.
//
// All of a node's own declarations are roots, as is a file that its image or
// workload starts, or that its framework loads. From there the bound references of package link are followed
// into shared code, into ignored code, and a short way into other nodes' code.
// Whatever a reached declaration does counts for the node.
//
// Take a library that two nodes share:
//
//	# lib/notify.py                   # orders/app.py
//	def mail(): smtp.connect(MAIL)    from lib import notify
//	def page(): requests.post(PAGER)  notify.mail()
//
// Orders reaches the top level of notify.py, and mail. It does not reach page, so
// an edit there changes nothing for it, and the day it calls page it has a new
// call, which stands at its own line: the [Entry].
//
// A method that no call names is reached by rapid type analysis: some reached code
// makes an object of its type, and some reached code calls its slot. Where only a
// method's name ties the call to it, it is reached by a [Guess].
package reach
