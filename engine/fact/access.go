package fact

import (
	"slices"
	"strings"
)

// An Access is one read or write of a topic, queue, table or bucket. Decide
// binds it to a node and a data asset. A call with several names is several accesses.
type Access struct {
	// Site is the call, the table's name in SQL, the event source or the grant.
	Site
	Caller Party     `json:"caller"`
	Kind   AssetKind `json:"kind"`
	// Name is as [AssetName] returns it. A [Hole] stands for a part that is known
	// only at run time, and a * for every text, as in a grant or a subscription to
	// a pattern.
	Name      string    `json:"name"`
	Direction Direction `json:"direction"`
	// Means is empty for a call or a query.
	Means Means `json:"means,omitempty"`
	// Guessed marks an access that was inferred from a name. It never refuses.
	Guessed bool `json:"guessed,omitempty"`
	// Origin says where the holes of Name come from, such as a setting's key.
	// Rewiring an unresolved access changes it, and moving the call does not.
	Origin string `json:"origin,omitempty"`
	// Shape identifies the access apart from its position and layout.
	Shape string `json:"shape,omitempty"`
	Trace []Step `json:"trace,omitempty"`
}

// Hole is the part of a name that is known only at run time: "scans.{}".
const Hole = "{}"

// An AssetKind is a kind of place that holds data.
type AssetKind string

// The kinds of asset.
const (
	Topic  AssetKind = "topic" // also a stream, channel, subject, exchange or event bus
	Queue  AssetKind = "queue" // also a subscription
	Table  AssetKind = "table" // also a collection
	Bucket AssetKind = "bucket"
	// TopicOrQueue is for a client that does not tell the two apart.
	TopicOrQueue AssetKind = "topic or queue"
)

// Overlaps reports whether one asset can be of both kinds. The empty kind is any.
func (k AssetKind) Overlaps(other AssetKind) bool {
	if k == TopicOrQueue || other == TopicOrQueue {
		return !slices.Contains([]AssetKind{k, other}, Table) && !slices.Contains([]AssetKind{k, other}, Bucket)
	}
	return k == other || k == "" || other == ""
}

// A Direction is the way in which data moves between a node and an asset.
type Direction string

// Consuming and acknowledging are reading. Publishing, deleting and altering are writing.
const (
	Read      Direction = "read"
	Write     Direction = "write"
	ReadWrite Direction = "read-write"
)

// Each returns Read, Write or both. The empty direction is both.
func (d Direction) Each() []Direction {
	if d == Read || d == Write {
		return []Direction{d}
	}
	return []Direction{Read, Write}
}

// A Means is how infrastructure gives a node an access.
type Means string

// The means of access besides code.
const (
	EventSource Means = "event source" // feeds a function, or receives its results
	Permission  Means = "permission"   // an IAM statement that allows it
)

// A Resource is a name that a data asset answers to.
type Resource struct {
	// Kind is empty if the policy does not say.
	Kind AssetKind `json:"kind,omitempty"`
	// Name is a pattern, in which * matches any text.
	Name string `json:"name"`
	// Implied marks one that comes from the node's id or name, and not from the config.
	Implied bool `json:"implied,omitempty"`
}

// String writes a resource as the config does.
func (r Resource) String() string {
	if r.Kind == "" {
		return r.Name
	}
	return string(r.Kind) + ":" + r.Name
}

// AssetName returns the bare name in whatever a client is given for an asset:
//
//	arn:aws:sns:eu-west-1:111122223333:refunds          refunds
//	arn:aws:dynamodb:{}:{}:table/Scans/index/by-day     Scans
//	https://sqs.eu-west-1.amazonaws.com/1111/labels     labels
//	projects/shop/topics/orders                         orders
//	s3://invoices/2027/a.pdf                            invoices
//
// Empty text is a [Hole].
func AssetName(kind AssetKind, written string) string {
	name := strings.TrimSpace(written)
	scheme, address, isURL := strings.Cut(name, "://")
	switch {
	case strings.HasPrefix(name, "arn:"):
		name = nameInARN(name)
	case isURL:
		name = nameInURL(kind, scheme, address)
	case strings.HasPrefix(name, "projects/") && strings.Count(name, "/") == 3:
		name = name[strings.LastIndexByte(name, '/')+1:]
	case kind == Bucket:
		name, _, _ = strings.Cut(name, "/")
	case kind == Queue && strings.HasPrefix(name, Hole+"/"): // a queue's URL, on an unknown endpoint
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	for strings.Contains(name, Hole+Hole) {
		name = strings.ReplaceAll(name, Hole+Hole, Hole)
	}
	if name == "" {
		return Hole
	}
	return name
}

// nameInARN reads arn:partition:service:region:account:resource. An ARN that
// stops early in a wildcard or a hole covers any resource.
func nameInARN(arn string) string {
	fields := strings.SplitN(arn, ":", 6)
	resource := fields[len(fields)-1]
	if len(fields) < 6 {
		return resource
	}
	if service := fields[2]; service != "s3" {
		if _, name, hasType := strings.Cut(resource, "/"); hasType {
			resource = name
		}
	}
	name, _, _ := strings.Cut(resource, "/")
	name, _, _ = strings.Cut(name, ":") // an SNS subscription adds its id to the topic
	return name
}

func nameInURL(kind AssetKind, scheme, address string) string {
	address, _, _ = strings.Cut(address, "?")
	authority, path, _ := strings.Cut(strings.TrimSuffix(address, "/"), "/")
	user, host, hasUser := strings.Cut(authority, "@")
	if !hasUser {
		host = authority
	}
	first, _, _ := strings.Cut(path, "/")
	switch {
	case hasUser && slices.Contains([]string{"abfs", "abfss", "wasb", "wasbs"}, scheme):
		return user // container@account
	case scheme != "http" && scheme != "https" && (kind == Bucket || path == ""):
		return host
	case kind != Bucket:
		return path[strings.LastIndexByte(path, '/')+1:]
	}
	for _, service := range []string{".s3.", ".s3-", ".storage.googleapis.com"} {
		if bucket, _, inHost := strings.Cut(host, service); inHost {
			return bucket
		}
	}
	return first
}
