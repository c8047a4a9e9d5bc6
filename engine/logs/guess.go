package logs

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Every guess that this package makes from a name is in this file.
const (
	// forms may follow a field's name and still mean its value: ssn_value.
	forms = " value values val str string text raw plain plaintext digits number num no list input formatted full bytes param normalized normalised or as null none empty "
	// questions make a name a statement about the field: has_tax_id.
	questions = " has have had is are was should needs need requires require required valid validate validated verify check exists contains " +
		"include includes show hide use missing no without by for err error count num max min same " +
		"set update save change delete remove clear handle on send sends sending sent resend resent notify status enable enabled disable allow allowed can must will did via "
	// disguises make a name something that stands in for the field: masked_ssn.
	disguises = " mask masked redact redacted hash hashed encrypt encrypted tokenized tokenised obfuscated anonymized anonymised truncated last "
	// inquiries begin the name of a function or member that tells about a value, or
	// acts on it, and does not return it.
	inquiries = " len cap length size count strlen sizeof is has isset empty blank present nil null any all none some every exists exist contains includes include " +
		"starts ends equals equal eq compare cmp match matches test valid validate verify check bool boolean type typeof kind class " +
		"isinstance isdigit isnumeric isalnum startswith endswith index country status errors keys before after " +
		"find lookup query search save store insert update delete remove send submit register "
	// carriers end the name of a function whose result holds its arguments, and
	// reshapers begin or end one. Disguises are among them: only a function that
	// the control names is a mask.
	carriers = " fmt formatted sprintf sprint sprintln vsprintf errorf string text repr inspect of from into plus implode dump dumps stringify " +
		"marshal json encode decode case upper lower upcase downcase uppercase lowercase strtoupper strtolower sub gsub substr substring slice split " +
		"clone copy dup owned ref expect else value int parse isoformat strftime dict map list array set merge assign entry fields attrs kv " +
		"nullable wrap wrapf any sorted collect group error exception builder message line export r digest hexdigest sha md "
	reshapers = " format str join concat append serialize describe trim strip lstrip rstrip chomp replace pad zfill unwrap normalize normalise " +
		"clean sanitize sanitise scrub mask masked redact obfuscate anonymize truncate last hash decrypt "
	// containers are in the names of the types whose factories keep their arguments in sight.
	containers = " string strings objects optional arrays map maps list set collections json format pair buffer date "
	// accessors are words in the name of a function that returns the field it is given the name of.
	accessors = " get getattr getenv fetch dig pop pick pluck map slice input param params parameter query form header claim value read attr " +
		"attribute property field string str opt try send compact only "
	// selectors take a test, and return what they are called on.
	selectors = " filter where reject sort order group distinct first single take "
	// additions put their arguments into what they are called on.
	additions = " append add push put set insert extend update merge write concat setdefault unshift prepend "
	removals  = " pop delete remove omit except without "
)

// A field is one that a control forbids.
type field struct {
	name string
	// folded is its last name: "number" for card.number.
	folded string
	// owner is the folded name before that, if any.
	owner string
}

func newField(name string) field {
	parts := strings.Split(name, ".")
	f := field{name: name, folded: spell.Fold(parts[len(parts)-1])}
	if len(parts) > 1 {
		f.owner = spell.Fold(parts[len(parts)-2])
	}
	return f
}

// namedBy reports whether a name, in words, stands for the field's value.
func (f field) namedBy(words []string) bool {
	want := f.owner + f.folded
	for end := len(words); end > 0; end-- {
		spelled := ""
		for start := end - 1; start >= 0 && len(spelled) <= len(want); start-- {
			if spelled = words[start] + spelled; strings.TrimSuffix(spelled, "s") == want || spelled == want {
				return !slices.ContainsFunc(words[:start], func(word string) bool { return spell.Among(questions, word) || spell.Among(disguises, word) })
			}
		}
		if word := words[end-1]; !spell.Among(forms, word) && (len(word) > 1 || !spell.IsDigit(word[0])) {
			break
		}
	}
	return false
}

// isDerived reports whether a name says that its value only tells about
// something else, as in "ssn": ssn_last4 or "tax_id": has_one.
func isDerived(name string) bool {
	words := wordsOf(name)
	return isInquiry(name) || slices.ContainsFunc(words, func(word string) bool {
		return spell.Among(disguises, word) || spell.Among(" present valid missing provided ok status e ex exc err error exception ", word)
	})
}

func isInquiry(name string) bool {
	words := wordsOf(name)
	if len(words) > 1 && spell.Among(" get not non mb ", words[0]) {
		words = words[1:]
	}
	return strings.HasSuffix(name, "?") || len(words) > 0 && spell.Among(inquiries, words[0]) ||
		len(words) > 1 && spell.Among(" valid ok exists present matches length ", words[len(words)-1]) || slices.Contains(words, "by") || slices.Contains(words, "count")
}

func isCarrier(name string) bool {
	last := lastWord(strings.TrimRight(name, "0123456789"))
	return spell.Among(" requirenonnull checknotnull ", spell.Fold(name)) || spell.Among(carriers, last) || spell.Among(reshapers, last) || spell.Among(reshapers, spell.FirstWord(name))
}

// isFactory reports a call such as Invoice.of(...), which is a construction.
func isFactory(owner, name string) bool {
	return owner != "" && spell.IsUpper(owner[0]) && !hasWord(containers, owner) && spell.Among(" of from parse ", spell.FirstWord(name))
}

// isAddition reports a method of a list, a map or a buffer, and not one such as
// addItem or setName: an object of the application decides for itself what it prints.
func isAddition(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && spell.Among(additions, words[0]) && (len(words) == 1 || spell.Among(" all range line string str format back if ", words[1]))
}

// isAboutFields reports a record such as a form's errors, whose keys are the
// names of fields and whose values are not theirs.
func isAboutFields(name string) bool {
	return spell.Among(" errors touched dirty labels validators rules schema patterns ", lastWord(name))
}

// isPart reports whether a member of a field is more of the field, as its value
// or its year is, and its issuer is not.
func isPart(name string) bool {
	return isCarrier(name) || spell.Among(" as to into ", spell.FirstWord(name)) || spell.Among(forms, lastWord(name)) || spell.Among(" year month day date ", lastWord(name))
}

// isAction reports a text such as "getTaxId", which says what is being done
// and not what the next argument is.
func isAction(text string) bool {
	return spell.Among(" get fetch load read lookup find parse ", spell.FirstWord(text))
}

// isLogHelper reports a function such as log_event, whose body is elsewhere.
func isLogHelper(name string) bool {
	words := wordsOf(name)
	return len(words) > 1 && words[0] == "log" && !spell.Among(" in out on off user level file path dir ", words[1]) && !spell.IsDigit(words[1][0])
}

// isContext reports what a host hands to a function, with a log method on it.
func isContext(name string) bool { return spell.Among(" context ctx ", lastWord(name)) }

func makesError(callee string) bool {
	return hasWord(" error errors errorf exception wrap wrapf format sprintf ", callee)
}

func hasWord(list, name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return spell.Among(list, word) })
}

// isConstantName reports a name such as INVALID_TAX_ID or Fields.TAX_ID, which
// refers to the field and does not hold it. Go and C# spell fields customer.SSN.
func isConstantName(owner, name string) bool {
	isType := owner != "" && spell.IsUpper(owner[0]) && strings.ToUpper(owner) != owner
	if isType && hasWord(" field fields key keys column columns code codes type types kind reason constants errors enum "+
		"channel channels method provider template mode category event ", owner) {
		return true
	}
	return strings.ToUpper(name) == name && (isType || owner == "" && hasWord(" invalid field key column col attr param bad unknown duplicate ", name))
}

// isStatus reports the name of a result which says how a call went.
func isStatus(name string) bool { return spell.Among(" err error ok found exists ", lastWord(name)) }

// isCounter reports the name of a position in a list.
func isCounter(name string) bool { return spell.Among(" i j idx index _ ", name) }

// isCase reports a name such as Channel.Email, where only types and constants have capitals.
func isCase(language, owner, name string) bool {
	return owner != "" && name != "" && spell.IsUpper(owner[0]) && spell.IsUpper(name[0]) && spell.Among(" JavaScript TypeScript Rust Kotlin PHP ", language)
}
