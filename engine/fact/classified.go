package fact

// A Classified is a field that some control restricts, at a sink that it reaches.
type Classified struct {
	// Site is the call, the column or the attribute.
	Site
	Caller Party `json:"caller"`
	// Field is spelled as the control spells it.
	Field string `json:"field"`
	// Routes are as in [Logged].
	Routes [][]string `json:"routes,omitempty"`
	// Guessed marks a field that may not be there, or a call that may be no sink. It never refuses.
	Guessed bool `json:"guessed,omitempty"`
	// Shape identifies the sink apart from its position and layout.
	Shape string `json:"shape,omitempty"`
	Trace []Step `json:"trace,omitempty"`
}

// A Sent is a classified field in the body, query or message of a call. A call
// that can go to several places is several of these.
type Sent struct {
	Classified
	// Call and Message say where it goes: a host, a topic or queue, or both.
	// Neither is set if that is unknown.
	Call    *Endpoint `json:"call,omitempty"`
	Message *Access   `json:"message,omitempty"`
}

// A Stored is a classified field that is kept.
type Stored struct {
	Classified
	As Storage `json:"as"`
	// In names the table, model or bucket, if that is known. It is only shown.
	In string `json:"in,omitempty"`
}

// A Storage is a way in which a field is kept.
type Storage string

// The ways to store a field.
const (
	AsColumn    Storage = "column"    // a schema or a migration creates one
	AsAttribute Storage = "attribute" // a persisted model has one
	AsWrite     Storage = "write"     // it is written to a store or a cache
)
