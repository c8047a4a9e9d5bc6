// Package data finds the topics, queues, tables and buckets that each node reads and
// writes, and the restricted fields that it sends or stores.
//
// A sink is a call whose bound name fits a row of sinks.txt. The row says where the
// asset's name is, and package flow follows that argument back through constants,
// settings and wrappers. Take:
//
//	def archive(name): return mongo.get_collection(name)
//	archive(os.environ["OLD"]).insert_one(visit)
//
// insert_one is a write of a table, whose name was given to the call that made its
// receiver. That call's argument is a parameter, which here is a variable that the
// node's manifests set. So the access is to that table, and its trace lists each step.
//
// Some sinks name their assets in another way. A text of SQL, a mapper or a changelog is
// read by package sql. A method of a model, or a session that is given one, acts on the
// table that the model's class declares. A framework may bind a topic by a setting alone.
// And infrastructure is read whole, by package infra.
//
// As with calls, a sink in shared code counts for each node that reaches it, at the
// place where the node supplies the name or else enters that code.
package data
