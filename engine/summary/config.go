package summary

// Config is what a deployment, build or settings file holds.
//
// In its values a Variable is read from the program's environment, a Property
// from any of the program's settings, and a Symbol is filled in by the
// deployment tool before the program starts: a compose variable, a build
// argument, or a Helm reference such as ".Values.db.host".
type Config struct {
	Format Format
	// Artifact is what a build file or chart calls the thing it builds.
	Artifact string
	// Group is the group of a Maven project.
	Group string
	// Bindings are all the keys that the file sets, in its order.
	Bindings     []Binding
	Dependencies []Dependency
	Workloads    []Workload
	Services     []Service
	Bundles      []Bundle
	Routes       []Route
	// DevelopmentRoutes are those of a development server, which say where a
	// page's own paths lead and are no calls themselves.
	DevelopmentRoutes []Route
	// Upstreams give a proxy's names for groups of servers an address each.
	Upstreams []Binding
	// RPCs are the services that a proto file defines, in Key.
	RPCs []Binding
}

// TemplateVariable starts the text of a Symbol that whatever renders a template fills in.
const TemplateVariable = "{{"

// PastLimit is the text of an Unknown value that was too large or too deep to be read.
const PastLimit = "past the limit"

// A Format is a kind of config file.
type Format uint8

// The formats. The zero Format is a source file, or data that sets nothing.
const (
	Settings      Format = iota + 1 // keys and values that a program loads
	Dotenv                          // variables that a program or compose loads
	Launch                          // how a developer starts the program in its folder
	Dockerfile                      // an image, as one unnamed workload
	Compose                         // workloads, with variables from the .env beside it
	Deployment                      // Kubernetes objects and the like, perhaps Helm templates
	ChartValues                     // a Helm chart's values
	ChartPartials                   // a Helm chart's named templates, as bindings
	Proxy                           // a proxy's route table
	Proto                           // gRPC service definitions
	Build                           // dependencies
)

// A Binding says that a key has a value, for a workload and profile.
type Binding struct {
	// Key is dotted where the file nests it, with [0] for the items of a list.
	Key string
	// Text is the value as written, without its quotes.
	Text  string
	Value Value
	// Workload is empty where the file does not name who receives it.
	Workload string
	Profile  string
	Span
}

// A Dependency is a library that a build file asks for.
type Dependency struct {
	// Name is as its ecosystem writes it; Maven's is group:artifact.
	Name    string
	Version string
	// Path leads from the file's folder to a project that is built from source.
	Path string
	// Development marks one that only tests or the build use.
	Development bool
	Span
}

// A Workload is a program as it is deployed: a compose service, one container
// of a pod, an image. Several files may each describe a part of it.
// Paths are relative to the file's folder.
type Workload struct {
	Name Value
	// Container is set where a pod runs several.
	Container string
	// Aliases are its other host names.
	Aliases []Value
	Image   Value
	// Context and Dockerfile say what it is built from.
	Context, Dockerfile Value
	BuildArgs           []Binding
	Labels              []Binding
	Env                 []Binding
	Inputs              []Input
	// Command is its command line, a word in each binding.
	Command []Binding
	// Ports are those published on the machine that runs it.
	Ports []Value
	// Links are host names, in Key, that stand for others inside it.
	Links []Binding
	// BaseFile and BaseName name a workload whose description it takes over.
	BaseFile, BaseName string
	Span
}

// An Input is a file or bundle that a workload is given.
type Input struct {
	// Either Path or Bundle is set.
	Path   Value
	Bundle Value
	// Mounted is true for files on its disk, false for variables.
	Mounted bool
	// Target is where a mounted path is put, if that is known.
	Target string
	// Key picks one entry of a bundle, and As is the variable that it sets.
	// Without a Key, As is a prefix for every entry.
	Key, As string
	Span
}

// A Service is a host name in a cluster.
type Service struct {
	Name Value
	// Selector picks workloads by their labels.
	Selector []Binding
	// External is the host, or the address, that it is another name for.
	External Value
	// Ports are those published outside the cluster.
	Ports []Value
	Span
}

// A Bundle is a named set of variables or files: a ConfigMap or a Secret.
type Bundle struct {
	Name    Value
	Entries []Binding
	Files   []Embedded
	// Inputs are the files that a generator or a chart makes it from, and, in
	// Bundle, the sections of a chart's values that are copied into it.
	Inputs []Input
	Span
}

// An Embedded is a config file written inside another. Its lines are those of
// the outer file.
type Embedded struct {
	Name string
	Config
}

// A Route is one entry of a proxy's table.
type Route struct {
	// Owner names the proxy, where the file does.
	Owner string
	// Prefix is the start of the paths that it takes.
	Prefix string
	// Target is an address, whose host may be the name of an upstream.
	Target Value
	Span
}
