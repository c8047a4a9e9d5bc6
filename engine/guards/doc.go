// Package guards finds the handlers of requests, and the auth guards that stand
// before each. Package rules compares them across a change.
//
// # Reading a file
//
// A handler is a function, a route, a class, a router or a line of a filter chain.
// Its guards are read from annotations, middleware, filters and its own code. Each
// is known by the catalog, by the config, or by its effect: what its code does to a
// caller. Effects are stored for each file, and follow the linker's references into
// helpers. Where a guard has conditions, roles or open paths, it carries the cases in
// which it stops a caller, so that the rule can tell when it stops fewer.
//
// Take these three files:
//
//	// desk.js
//	exports.desk = (req, res, next) => req.badge ? next() : res.sendStatus(401)
//
//	// app.js
//	app.use("/staff", desk, require("./rooms"))
//
//	// rooms.js
//	router.get("/keys", listKeys)
//
// Nothing is named like a guard. But desk refuses or hands the request on, so its
// effect is that of middleware, and the mount in app.js has it for a guard. The linker
// ties the mount to rooms.js, so GET /keys inherits it. Were that route moved to a
// file that is mounted without desk, it would have lost a guard.
//
// # Comparing two trees
//
// The index keeps only a digest of each file's handlers, without lines or ordinary
// code, so most changes differ in no digest and [Finder.Compare] reads nothing. When
// one does differ, it reads the handlers of the changed files, of the files that
// inherit from them, and the few of other files that the rule relates those to:
// mounts, filter chains, siblings, and whatever they use.
package guards
