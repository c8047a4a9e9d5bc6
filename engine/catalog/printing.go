package catalog

import "github.com/plumbgate/plumbgate/engine/spell"

// A Form is a way in which an object is turned into text. Each shows other fields.
type Form string

// The forms. Those of serialisation are named as Go's struct tags are.
const (
	Text       Form = "text"       // toString, str, %v
	Debug      Form = "debug"      // repr, inspect, %#v, {:?}, or a walk by reflection
	Structured Form = "structured" // the value of a key in a structured Go log
	JSON       Form = "json"
	YAML       Form = "yaml"
	XML        Form = "xml"
	// Sent is JSON, and also all that was wrapped in a library's request or message.
	Sent Form = "sent"
)

// IsSerial reports a form that a serialiser writes.
func (f Form) IsSerial() bool { return f != Text && f != Debug }

// Tag is the Go struct tag that a serial form obeys.
func (f Form) Tag() string {
	if f == YAML || f == XML {
		return string(f)
	}
	return string(JSON)
}

// LoggedAs is the form in which a language's loggers write an object that they are handed.
func LoggedAs(family Family) Form {
	switch family {
	case JavaScript, Ruby, Rust:
		return Debug
	case PHP:
		return JSON
	}
	return Text
}

// Printing says what objects show in one language and form. Its lists suit [spell.Among].
type Printing struct {
	// Methods are those by which a type decides for itself. The first that it has counts.
	Methods []string
	// Always is set where any other type shows its fields.
	Always bool
	// Makers are the annotations, their arguments and the base types that make a type show its fields.
	Makers string
	// Hiders are the annotations that leave a field out.
	Hiders string
	// Options are the keywords that leave a field out, with their values: repr=False.
	Options string
}

const (
	pythonModels = " dataclass define frozen mutable attrs s BaseModel BaseSettings SQLModel NamedTuple TypedDict Struct "
	jvmIgnored   = " JsonIgnore Transient JsonbTransient XmlTransient JsonBackReference "
)

// PrintingOf returns the rules of a language and form.
func PrintingOf(family Family, form Form) Printing {
	if form.IsSerial() {
		return serialising(family, form)
	}
	isDebug := form == Debug
	switch family {
	case Go:
		if isDebug {
			return Printing{Methods: []string{"Format", "GoString"}, Always: true}
		}
		return Printing{Methods: []string{"Format", "Error", "String"}, Always: true}
	case JVM:
		if isDebug {
			return Printing{Always: true, Hiders: " ToStringExclude "}
		}
		return Printing{Methods: []string{"toString"}, Makers: " Data Value ToString Canonical ", Hiders: " ToString.Exclude Exclude "}
	case CSharp:
		return Printing{Methods: []string{"ToString", "PrintMembers"}}
	case Python:
		methods := []string{"__str__", "__repr__"}
		if isDebug {
			methods = methods[1:]
		}
		return Printing{Methods: methods, Makers: pythonModels, Options: " repr=False "}
	case JavaScript:
		if isDebug {
			return Printing{Methods: []string{"toJSON"}, Always: true}
		}
		return Printing{Methods: []string{"toString"}}
	case Ruby:
		if isDebug {
			return Printing{Methods: []string{"inspect"}, Always: true}
		}
		return Printing{Methods: []string{"to_s"}}
	case PHP:
		if isDebug {
			return Printing{Methods: []string{"__debugInfo"}, Always: true}
		}
		return Printing{Methods: []string{"__toString"}}
	case Rust:
		if isDebug {
			return Printing{Methods: []string{"fmt"}, Makers: " Debug ", Hiders: " debug derivative redact educe "}
		}
		return Printing{Methods: []string{"fmt"}}
	}
	return Printing{Methods: []string{"toString", "description"}}
}

func serialising(family Family, form Form) Printing {
	switch family {
	case Go:
		methods := map[Form][]string{
			Structured: {"LogValue", "MarshalLogObject", "MarshalZerologObject", "MarshalLog", "Error", "String", "MarshalJSON", "MarshalText"},
			YAML:       {"MarshalYAML", "MarshalText"},
			XML:        {"MarshalXML", "MarshalText"},
		}[form]
		if methods == nil {
			methods = []string{"MarshalJSON", "MarshalText"}
		}
		return Printing{Methods: methods, Always: true}
	case JVM:
		return Printing{Always: true, Hiders: jvmIgnored, Options: " access=WRITE_ONLY serialize=false "}
	case CSharp:
		return Printing{Always: true, Hiders: " JsonIgnore IgnoreDataMember XmlIgnore NonSerialized NotLogged LogMasked LogPropertyIgnore "}
	case Python:
		return Printing{Always: true, Options: " exclude=True "}
	case JavaScript:
		return Printing{Methods: []string{"toJSON"}, Always: true, Hiders: " Exclude "}
	case Ruby:
		return Printing{Methods: []string{"as_json", "to_json", "to_h"}, Always: true}
	case PHP: // only public properties are encoded, and few are
		return Printing{Methods: []string{"jsonSerialize", "toArray"}}
	case Rust:
		return Printing{Methods: []string{"serialize"}, Makers: " Serialize ", Options: " =skip =skip_serializing "}
	}
	return Printing{}
}

// MasksItself reports a library's type that holds a secret and prints a placeholder.
// The name is as the linker gives it.
func MasksItself(name []string) bool {
	last := spell.Last(name)
	isOfCrate, isKafkas := len(name) > 1 && spell.Among(" secrecy redact ", name[0]), len(name) > 2 && last == "Password" && name[2] == "kafka"
	if isOfCrate || isKafkas {
		return true
	}
	return spell.Among(" SecretStr SecretBytes SecretString SecretBox SecureString HiddenString Redacted SensitiveParameterValue ", last)
}

// Reveals reports a method that takes the secret out of a type that masks itself.
func Reveals(method string) bool {
	return spell.Among(" getsecretvalue exposesecret reveal value getvalue getstring ", spell.Fold(method))
}

// ShowsItems reports a library's generic type that prints as its items do.
func ShowsItems(name string) bool {
	return spell.Among(" list arraylist linkedlist mutablelist set hashset frozenset map hashmap treemap btreemap dict dictionary record collection "+
		"iterable sequence seq tuple array readonlyarray vec ilist ienumerable icollection ireadonlylist ireadonlycollection idictionary "+
		"optional option box arc rc partial readonly required ", spell.Fold(name))
}
