package fact

// A Logged is a log call that receives a field which some control forbids.
type Logged struct {
	// Site is the log call.
	Site
	// Field is spelled as the control spells it.
	Field string `json:"field"`
	// Routes has, for each way in which the field reaches the call, the functions
	// that it passes through. It is empty if some way passes through none.
	Routes [][]string `json:"routes,omitempty"`
	// Guess marks a call that may be no log call, or a value that may not hold the
	// field. It at most asks for review.
	Guess bool `json:"guess,omitempty"`
	// Node is set in shared or ignored code, to the node that runs it. Engine 1 set
	// Importer instead, to the judged file that brought the ignored one in.
	Node     string `json:"node,omitempty"`
	Importer string `json:"importer,omitempty"`
	// Shape identifies the call apart from its position and layout.
	Shape string `json:"shape"`
	// Trace lists the assignments that carry the field to the call.
	Trace []Step `json:"trace,omitempty"`
}
