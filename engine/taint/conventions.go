package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// The usual words for what a function or a member does. They are asked of those
// whose bodies are not in the project, and never of a variable.
const (
	// tests begin the name of one that tells about a value, and does not return it.
	tests = " len cap length size count strlen sizeof is has isset empty blank present nil null any all none some every exists exist contains includes include " +
		"starts ends equals equal eq compare cmp match matches test valid validate verify check bool boolean type typeof kind class " +
		"isinstance isdigit isnumeric isalnum startswith endswith index country status errors keys before after nameof "
	// actions begin the name of one that uses a value, and returns something else.
	actions = " find lookup query search save store insert update delete remove send submit register post publish emit "
	// carriers end the name of a function whose result holds its arguments, and
	// reshapers begin or end one. Disguises are among them: only a function that
	// the control lists makes a field safe.
	carriers = " fmt formatted sprintf sprint sprintln vsprintf errorf string text repr inspect of from into plus implode dump dumps stringify " +
		"marshal json yaml encode decode case upper lower upcase downcase uppercase lowercase strtoupper strtolower sub gsub substr substring slice split " +
		"clone copy dup owned ref expect else value int parse isoformat strftime dict map list array set merge assign entry fields attrs kv " +
		"nullable wrap wrapf any sorted collect group error exception builder message line export r digest hexdigest sha md byte bytes stack "
	reshapers = " format str join concat append serialize describe trim strip lstrip rstrip chomp replace pad zfill unwrap normalize normalise " +
		"clean sanitize sanitise scrub mask masked redact obfuscate anonymize truncate last hash decrypt "
	// keepers end the name of a function whose result is its arguments, or a collection of them.
	keepers = " dict merge assign clone copy dup owned ref unwrap expect nullable list array set sorted kv entry "
	// containers are in the names of the types whose factories keep their arguments in sight.
	containers = " string strings objects optional arrays map maps list set collections json format pair buffer date "
	// accessors are words in the name of a function that returns the field it is given the name of.
	accessors = " get getattr getenv fetch dig pop pick pluck map slice input param params parameter query form header claim value read attr " +
		"attribute property field string str opt option argument try send compact only "
	// selectors take a test, and return what they are called on.
	selectors = " filter where reject sort order group distinct first single take "
	// additions put their arguments into what they are called on.
	additions = " append add push put set insert extend update merge write concat setdefault unshift prepend "
	removals  = " pop delete remove omit except without "
)

// isDerived reports whether a member's name says that it only tells about
// something else, as in "ssn": user.ssn_last4.
func isDerived(name string) bool {
	return isInquiry(name) || spell.Fold(name) == "id" || hasWord(disguises, name) || hasWord(" present valid missing provided ok status err error exception ", name)
}

// verbOf is the first word of a name that says what is done.
func verbOf(name string) string {
	words := wordsOf(name)
	if len(words) > 1 && spell.Among(" get not non mb ", words[0]) {
		return words[1]
	}
	return spell.FirstWord(name)
}

// isTest reports a function or a member that tells about a value.
func isTest(name string) bool {
	if strings.HasSuffix(name, "?") || spell.Among(tests, verbOf(name)) || spell.Among(" KObj KRef ", name) {
		return true
	}
	words := wordsOf(name)
	return slices.Contains(words, "count") || len(words) > 1 && spell.Among(" valid ok exists present matches length ", spell.Last(words))
}

// isInquiry reports a function or a member that does not return the value that it is given.
func isInquiry(name string) bool {
	return isTest(name) || spell.Among(actions, verbOf(name)) || hasWord(" by ", name)
}

func isCarrier(name string) bool {
	last := lastWord(strings.TrimRight(name, "0123456789"))
	if first := spell.FirstWord(name); first != last && spell.Among(" of from ", last) { // valueOf, and not ownerOf
		return spell.Among(containers, first) || spell.Among(" value copy array mutable ", first)
	}
	return isKeeper(name) || spell.Among(carriers, last) || spell.Among(reshapers, last) || spell.Among(reshapers, spell.FirstWord(name))
}

func isKeeper(name string) bool {
	return spell.Among(" requirenonnull checknotnull structuredclone deepcopy clonedeep of listof ", spell.Fold(name)) || spell.Among(keepers, lastWord(name))
}

// formOf returns the form in which a function prints an object, or "" if it does
// not. The owner is what the function is called on, as it is bound.
func formOf(owner, name string) catalog.Form {
	folded, serialises := spell.Fold(name), hasWord(" marshal dump dumps stringify serialize encode ", name)
	switch {
	case hasWord(" reflection spew ", owner+"."+name), spell.Among(" repr inspect pformat prettyinspect printr varexport vardump ", folded):
		return catalog.Debug
	case hasWord(" yaml ", owner+"."+name) && (serialises || folded == "toyaml"):
		return catalog.YAML
	case hasWord(" xml ", owner) && serialises:
		return catalog.XML
	case serialises, hasWord(" json ", name), hasWord(" json ", owner) && spell.FirstWord(name) == "to", strings.HasPrefix(folded, "writevalue"):
		return catalog.JSON
	case spell.Among(" str string tostring tos valueof join implode concat ", folded),
		hasWord(" format formatted sprintf sprint sprintln vsprintf errorf wrapf append ", name), isErrorName(name):
		return catalog.Text
	}
	return ""
}

// listsFields reports a function or a member that makes a map of an object's fields.
func listsFields(name string) bool {
	return name == "__dict__" || spell.Among(" vars asdict astuple dict modeldump modeltodict todict toh tohash asjson attributes toobject getobjectvars ", spell.Fold(name))
}

func isErrorName(name string) bool { return spell.Among(" error exception ", lastWord(name)) }

// isFactory reports a call such as Invoice.of(...), which is a construction.
func isFactory(owner, name string) bool {
	return spell.IsCapitalised(owner) && !hasWord(containers, owner) && spell.Among(" of from parse create ", spell.FirstWord(name))
}

// isAddition reports a method of a list, a map or a buffer, and not one such as
// addItem or setName: an object of the application decides for itself what it prints.
func isAddition(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && spell.Among(additions, words[0]) && (len(words) == 1 || spell.Among(" all range line string str format back if property ", words[1]))
}

// isAboutFields reports a record such as a form's errors, whose keys are the
// names of fields and whose values are not theirs.
func isAboutFields(name string) bool {
	return spell.Among(" errors touched dirty labels validators rules schema patterns ", lastWord(name))
}

// isPart reports whether a member of a field is more of the field, as its value
// or its year is, and its issuer is not.
func isPart(name string) bool {
	last := lastWord(name)
	return isCarrier(name) || spell.Among(" as to into ", spell.FirstWord(name)) || spell.Among(forms, last) || spell.Among(" year month day date ", last)
}

// isMetadata reports a key that describes the record which holds a field.
func isMetadata(name string) bool {
	return spell.Among(" name id arn type kind description label labels metadata namespace version scope scopes status at date ", lastWord(name))
}

// isContent reports the field in which a wrapper such as Password keeps what it wraps.
func isContent(name string) bool {
	return spell.Among(" value val raw plain plaintext digits ", spell.Fold(name))
}

// isBody reports a member by which a request or a response gives its body.
func isBody(name string) bool {
	return spell.Among(" body json text content data read string getbody getdata getjson getcontent getcontents ", spell.Fold(name))
}

// isDecoder reports a function that makes a structure of a text.
func isDecoder(name string) bool {
	return spell.Among(" loads parse parseobject unmarshal decode jsondecode deserialize deserializeobject readvalue readtree fromjson fromstr fromslice parseqs jsonobject ", spell.Fold(name))
}

// isAction reports a text such as "getTaxId", which says what is being done
// and not what the next argument is.
func isAction(text string) bool {
	return spell.Among(" get fetch load read lookup find parse ", spell.FirstWord(text))
}

// isConstantName reports a library's name such as INVALID_TAX_ID or Fields.TAX_ID,
// which refers to the field and does not hold it. Go and C# spell fields customer.SSN.
func isConstantName(owner, name string) bool {
	isType := spell.IsCapitalised(owner) && strings.ToUpper(owner) != owner
	if isType && hasWord(" field fields key keys column columns code codes type types kind reason constants errors enum "+
		"channel channels method provider template mode category event ", owner) {
		return true
	}
	speaksOfField := owner == "" && hasWord(" invalid field key column col attr param bad unknown duplicate ", name)
	return isUpper(name) && (isType || speaksOfField)
}

// isCase reports a name such as Channel.Email, where only types and constants have capitals.
func isCase(language, owner, name string) bool {
	return spell.IsCapitalised(owner) && spell.IsCapitalised(name) && spell.Among(" JavaScript TypeScript Rust Kotlin PHP ", language)
}

func isUpper(name string) bool { return strings.ToUpper(name) == name }

func isBoolean(declared string) bool { return spell.Among(" bool boolean ", spell.Fold(declared)) }

// isLookup reports the method by which a map or a JSON object gives the value of a key.
func isLookup(name string) bool {
	return spell.Among(" get fetch pop dig getstring optstring getordefault getproperty trygetvalue input ", spell.Fold(name))
}
