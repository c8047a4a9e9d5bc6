package fact

// A Policy is an architecture, its controls and the repository's config, with
// every reference resolved and every spelling made one.
type Policy struct {
	Documents []Document `json:"documents"`
	// Sought are the URLs that were looked for among the $ids of the
	// repository's files, which a new file could therefore answer.
	Sought []string `json:"sought,omitempty"`

	Nodes         []Node         `json:"nodes"`
	Relationships []Relationship `json:"relationships,omitempty"`
	Flows         []Flow         `json:"flows,omitempty"`
	// Controls are those on the architecture's root.
	Controls []Control `json:"controls,omitempty"`

	Mapping      []Mapping           `json:"mapping,omitempty"`
	Ignore       []string            `json:"ignore,omitempty"`
	Rules        map[string]Severity `json:"rules,omitempty"`
	Mode         Mode                `json:"mode"`
	Approvers    []string            `json:"approvers,omitempty"`
	SelfApproval bool                `json:"self_approval,omitempty"`
	// ScopedApprovers take the findings that they match from Approvers.
	ScopedApprovers []ScopedApprovers `json:"scoped_approvers,omitempty"`
	// RequireReason turns down an acceptance that gives none.
	RequireReason bool     `json:"require_reason,omitempty"`
	Waivers       []Waiver `json:"waivers,omitempty"`
	// Clients are the repository's own rows for the catalog of client libraries.
	Clients []ClientCall `json:"clients,omitempty"`
	// Guards name the repository's own auth guards.
	Guards []string `json:"guards,omitempty"`
	// AllowTypeImports frees the imports that are only of types from every rule.
	AllowTypeImports bool `json:"allow_type_imports,omitempty"`
	// Deployments are the repositories of the account that hold manifests.
	Deployments []string `json:"deployments,omitempty"`
	// Libraries are those whose code is read as shared code of this one.
	Libraries []string `json:"libraries,omitempty"`
	// Baseline has the names and globs of the repositories that a central policy binds by its root controls.
	Baseline []string `json:"baseline,omitempty"`
	// UnderBaseline is how a baseline bears on this repository, if one does.
	UnderBaseline UnderBaseline `json:"under_baseline,omitzero"`
	// Rollout is the mode that a central policy gives each name or glob of
	// repositories. Mode already holds the one for this repository.
	Rollout map[string]Mode `json:"rollout,omitempty"`
	Claims  Claims          `json:"claims,omitzero"`
	// Settings locates each top-level key of the config, and "" the file.
	Settings map[string]Site `json:"settings,omitempty"`

	Problems []Problem `json:"problems,omitempty"`
}

// ScopedApprovers may accept the findings that match one item of each list that is not empty.
type ScopedApprovers struct {
	// Who are logins and teams.
	Who []string `json:"who"`
	// Nodes include their parts.
	Nodes []string `json:"nodes,omitempty"`
	// Rules are the ids of rules and of controls.
	Rules []string `json:"rules,omitempty"`
	Paths []string `json:"paths,omitempty"`
}

// UnderBaseline holds the terms on which a baseline binds a repository.
type UnderBaseline struct {
	// ControlsOnly marks a repository with no architecture, where the rules that need one do not run.
	ControlsOnly bool `json:"controls_only,omitempty"`
	// Rules are those that a repository with a policy of its own can neither lower nor waive.
	Rules []string `json:"rules,omitempty"`
	// Approvers are the central policy's for those rules. They come before the repository's own.
	Approvers []ScopedApprovers `json:"approvers,omitempty"`
	// NeedNoNode are the paths that its own policy ignores, and that the baseline has judged all the same.
	NeedNoNode []string `json:"need_no_node,omitempty"`
}

// A RepoPattern is a name or a glob of repositories, and the key of the config that has it.
type RepoPattern struct {
	Setting string `json:"setting"`
	Pattern string `json:"pattern"`
}

// A Document is one file of the policy.
type Document struct {
	Repo string       `json:"repo,omitempty"`
	Path string       `json:"path"`
	Kind DocumentKind `json:"kind"`
	// Digest follows the meaning, not the layout. It is empty for a file that
	// is referred to and absent.
	Digest string `json:"digest"`
}

// A DocumentKind is the part that a document plays in the policy.
type DocumentKind string

// The kinds of document.
const (
	ConfigDocument       DocumentKind = "config"
	ArchitectureDocument DocumentKind = "architecture"
	ControlDocument      DocumentKind = "control config"
	SchemaDocument       DocumentKind = "schema"
	PatternDocument      DocumentKind = "pattern"
	PinsDocument         DocumentKind = "list of pins"
)

// A Node is a CALM node.
type Node struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Type is in lower case.
	Type string `json:"type"`
	// Classification is that of its data, in lower case, such as "pii".
	Classification string `json:"classification,omitempty"`
	// Hosts are all the names that it is reached by, in lower case.
	Hosts      []string    `json:"hosts,omitempty"`
	Interfaces []Interface `json:"interfaces,omitempty"`
	// Resources are the names that a data asset answers to. No other node has any.
	Resources []Resource `json:"resources,omitempty"`
	Controls  []Control  `json:"controls,omitempty"`
	Site      Site       `json:"site"`
}

// DataAsset is the type of a node that stands for topics, queues, tables or buckets.
const DataAsset = "data-asset"

// An Interface is one way into a node. Any field but ID may be unknown.
// Host and Protocol are in lower case.
type Interface struct {
	ID       string `json:"id"`
	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitempty"`
	Protocol string `json:"protocol,omitempty"`
}

// A Relationship joins two nodes. One that CALM writes with a list of nodes
// becomes several with the same ID.
type Relationship struct {
	ID   string   `json:"id"`
	Kind Relation `json:"kind"`
	// From is the source, actor or container.
	From string `json:"from"`
	To   string `json:"to"`
	// Protocol is in lower case.
	Protocol string `json:"protocol,omitempty"`
	// Interfaces are those of To that it may use; none means any.
	Interfaces []string `json:"interfaces,omitempty"`
	// Access is what it grants on a data asset. It is empty if it does not say.
	Access Direction `json:"access,omitempty"`
	// Via is empty if it permits both calls and imports.
	Via Via `json:"via,omitempty"`
	// MeshTLS says that a service mesh encrypts it, so that code may give a plaintext address.
	MeshTLS  bool      `json:"mesh_tls,omitempty"`
	Controls []Control `json:"controls,omitempty"`
	Site     Site      `json:"site"`
}

// Grants reports whether a relationship with a data asset grants reading, or writing.
func (r Relationship) Grants(direction Direction) bool {
	return r.Access == "" || r.Access == ReadWrite || r.Access == direction
}

// A Via is a way in which one node uses another.
type Via string

// The two ways.
const (
	ViaCall   Via = "call"
	ViaImport Via = "import"
)

// A Relation is a CALM relationship type.
type Relation string

// The relationship types.
const (
	Connects   Relation = "connects"
	Interacts  Relation = "interacts"
	ComposedOf Relation = "composed-of"
	DeployedIn Relation = "deployed-in"
)

// A Flow is a business process over relationships.
type Flow struct {
	ID          string       `json:"id"`
	Name        string       `json:"name,omitempty"`
	Transitions []Transition `json:"transitions"`
	Controls    []Control    `json:"controls,omitempty"`
	Site        Site         `json:"site"`
}

// A Transition is one step of a flow.
type Transition struct {
	Relationship string `json:"relationship"`
	Sequence     int    `json:"sequence"`
	// Reverse marks a reply, from destination to source.
	Reverse bool `json:"reverse,omitempty"`
	Site    Site `json:"site"`
}

// A Mapping gives a folder, file, glob or one symbol of a file to a node.
type Mapping struct {
	Repo   string `json:"repo,omitempty"`
	Path   string `json:"path"`
	Symbol string `json:"symbol,omitempty"`
	Node   string `json:"node"`
	// ByName makes Path the name of a folder at any depth. It is how nodes own
	// code when the config maps none.
	ByName bool `json:"by_name,omitempty"`
}

// A Waiver makes matching findings warnings until the end of its last day.
type Waiver struct {
	Rule string `json:"rule"`
	// Repo confines a central policy's waiver to other repositories than this. It
	// has their names or globs, with ", " between them.
	Repo   string `json:"repo,omitempty"`
	Path   string `json:"path,omitempty"`
	Node   string `json:"node,omitempty"`
	Reason string `json:"reason"`
	// Expires is the last UTC day on which it holds, as 2006-01-02.
	Expires string `json:"expires"`
}

// A ClientCall declares a function whose argument is a destination.
type ClientCall struct {
	// Call is the callee as written, such as "acme.http.get". A * matches any name.
	Call string `json:"call"`
	// Argument is a position from 0, or a keyword.
	Argument string `json:"argument,omitempty"`
	// Host is set instead for a library that knows its own destination.
	Host   string `json:"host,omitempty"`
	Client Client `json:"client,omitempty"`
}

// A Problem is a fault in the policy's own files.
type Problem struct {
	// Area says which rule reports it, when a change adds it.
	Area Area `json:"area"`
	// Rule is the name that validate gives it.
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// Subject is what it is about, by ids rather than positions, so that the
	// same problem is recognised on both sides.
	Subject string `json:"subject"`
	// Fatal marks a problem that leaves the policy's meaning in doubt.
	Fatal bool `json:"fatal,omitempty"`
	// Warning marks advice: the policy is still valid, and no rule refuses it.
	Warning bool `json:"warning,omitempty"`
	Site    Site `json:"site"`
}

// An Area is the part of a policy that a problem lies in.
type Area string

// The areas of a policy.
const (
	InArchitecture Area = "architecture"
	InConfig       Area = "config"
	InControl      Area = "control"
	InFlow         Area = "flow"
	InPattern      Area = "pattern"
)
