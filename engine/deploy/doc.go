// Package deploy answers, from a repository's config files, what a node's
// settings are, who answers at a host, and which connections no code names.
//
// A setting belongs to the node that receives it, wherever the file that holds it
// lies. Take three files:
//
//	# orders/application.yml     # compose.yaml               # .env
//	peer: http://${PEER_HOST}    services:                    TARGET=ledger
//	                               web:
//	                                 build: orders
//	                                 environment:
//	                                   PEER_HOST: ${TARGET}
//	                               ledger:
//	                                 build: billing
//
// compose.yaml is a unit: what is deployed together, as a Helm chart also is. Its
// workload web is built from the folder of orders, so it runs that node. The
// node's program gathers an entry for each key that its workloads and its own
// files set. Property(r, "orders", "peer") evaluates the entry of the highest
// tier to http://ledger, with the three lines as its trace, and
// Callee(r, "orders", "ledger", 0) finds that billing answers there.
//
// Each question is a stored answer, so whoever asked is recomputed only if the
// answer changes. Units and programs are memos, and units are found by the words
// in their text: an edit of a manifest costs the nodes that it mentions.
package deploy
