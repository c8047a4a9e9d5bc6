// Package guess holds every guess that the engine makes from the spelling of a
// name that a project chose, such as that ORDERS_URL holds the address of orders.
//
// Guesses come last, where binding and evaluation have shown nothing, and what
// rests on one can ask for review but never refuses. So packages link and flow
// may not import this one.
package guess
