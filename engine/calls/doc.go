// Package calls finds where a node's code connects to.
//
// It works in three stored steps. A file's sinks are the calls whose bound names
// the catalog knows as a client's, and those that may yet turn out to be one.
// For each node that runs the file, package flow then follows each sink's address
// to its hosts. Last, a node's endpoints are those of all its files, those that
// its config alone makes, and guesses at what neither showed.
//
// Say that orders and billing share a helper, and that only orders calls it:
//
//	# lib/http.py                       # orders/app.py
//	def get(base):                      get(os.environ["PEER"])
//	    return requests.get(base)
//
// The sink is in lib/http.py. Billing does not reach it. For orders, base is the
// value that its manifests give PEER, and the endpoint stands in orders/app.py, at
// the call that supplies the address. Had the helper held the address itself, the
// endpoint would stand at each line of orders that enters the helper.
package calls
