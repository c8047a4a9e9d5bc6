package fact

// An Import is a place that uses code which another node owns or, in a node with
// a control on layers or cycles, any other file of the node.
type Import struct {
	Site
	// Name is the module or the symbol, as it is written.
	Name string `json:"name"`
	// Target is the file that the name resolves to, and any symbol in it.
	Target       string `json:"target"`
	TargetSymbol string `json:"target_symbol,omitempty"`
	// Importer is the judged file that brings in this ignored one, if any.
	Importer string `json:"importer,omitempty"`
	// TypeOnly marks an import that brings in nothing but types, such as
	// TypeScript's import type, or one under Python's TYPE_CHECKING.
	TypeOnly bool `json:"type_only,omitempty"`
	// Project marks a build file's reference to a whole project, which uses no one file of it.
	Project bool `json:"project,omitempty"`
	// Folder and TargetFolder are the top folders that hold the two files, for an
	// import within a node that may have no cycles. A file above them all has none.
	Folder       string `json:"folder,omitempty"`
	TargetFolder string `json:"target_folder,omitempty"`
}
