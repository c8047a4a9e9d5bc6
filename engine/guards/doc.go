// Package guards finds the handlers of requests, and the auth guards that protect each.
package guards
