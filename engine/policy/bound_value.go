package policy

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// BoundsFile reports whether a bound applies to the properties in a file.
func BoundsFile(b fact.Bound, file string) bool {
	return len(b.Files) == 0 || slices.ContainsFunc(b.Files, func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Join("**", glob), file)
	})
}

// Admits reports whether a property's value lies within a bound. Of a list
// joined by commas, every item must.
func Admits(b fact.Bound, value string) bool {
	// A pattern that does not compile never gets into a bound.
	if matches, _ := regexp.MatchString(b.Pattern, value); !matches {
		return false
	}
	if holdsValue(b.OneOf, value) {
		return true
	}
	for item := range strings.SplitSeq(value, ",") {
		unlisted := len(b.OneOf) > 0 && !holdsValue(b.OneOf, item)
		tooLow := b.Min != "" && !atMost(b.Min, item, b.Key)
		tooHigh := b.Max != "" && !atMost(item, b.Max, b.Key)
		if unlisted || holdsValue(b.NoneOf, item) || tooLow || tooHigh {
			return false
		}
	}
	return true
}

func holdsValue(list []string, value string) bool {
	return slices.ContainsFunc(list, func(other string) bool { return sameValue(other, value) })
}

// sameValue ignores letter case, and the several ways to write a boolean.
func sameValue(a, b string) bool {
	normal := func(text string) string {
		switch text = strings.ToLower(strings.TrimSpace(text)); text {
		case "yes", "on", "1":
			return "true"
		case "no", "off", "0":
			return "false"
		}
		return text
	}
	return normal(a) == normal(b)
}

// atMost reports whether a is no more than b, as versions, durations, sizes or
// numbers. Values that cannot be compared are not: doubt does not pass.
func atMost(a, b, key string) bool {
	a, b = strings.ToLower(strings.TrimSpace(a)), strings.ToLower(strings.TrimSpace(b))
	x, xOK := quantityOf(a)
	y, yOK := quantityOf(b)
	if xOK && yOK && !slices.Contains(spell.WordsAndNumbers(key), "version") {
		if x.scale == 0 || y.scale == 0 { // a bare number is in the other's unit
			return x.number <= y.number
		}
		return x.number*x.scale <= y.number*y.scale
	}
	v, w := versionOf(a), versionOf(b)
	return v != nil && w != nil && slices.Compare(v, w) <= 0
}

// A quantity is a number of some unit. Scale is zero where it has none.
type quantity struct{ number, scale float64 }

// quantityOf reads 30, 30d, 1h30m, "7 days", P30D, PT15M and 10MB.
func quantityOf(text string) (quantity, bool) {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return quantity{number: number}, true
	}
	rest, inDate := strings.CutPrefix(strings.ReplaceAll(text, " ", ""), "p")
	var total quantity
	for rest != "" {
		if after, ok := strings.CutPrefix(rest, "t"); ok && inDate {
			rest, inDate = after, false
		}
		afterNumber := strings.TrimLeft(rest, "0123456789.")
		afterUnit := strings.TrimLeft(afterNumber, "abcdefghijklmnopqrstuvwxyz")
		if inDate && afterNumber != "" {
			afterUnit = afterNumber[1:]
		}
		number, err := strconv.ParseFloat(rest[:len(rest)-len(afterNumber)], 64)
		scale := scaleOf(afterNumber[:len(afterNumber)-len(afterUnit)], inDate)
		if err != nil || scale == 0 {
			return quantity{}, false
		}
		if total.scale == 0 {
			total.scale = scale
		}
		total.number, rest = total.number+number*scale/total.scale, afterUnit
	}
	return total, total.scale != 0
}

// scaleOf is a unit in seconds or bytes, or zero.
func scaleOf(unit string, inDate bool) float64 {
	const day = 24 * 3600
	if unit == "m" && inDate {
		unit = "month"
	}
	if len(unit) > 2 {
		unit = strings.TrimSuffix(unit, "s")
	}
	for _, u := range []struct {
		names string
		scale float64
	}{
		{" ms ", 0.001}, {" s sec second b ", 1}, {" m min minute ", 60}, {" h hr hour ", 3600}, {" d day ", day},
		{" w week ", 7 * day}, {" mo month ", 30 * day}, {" y yr year ", 365 * day},
		{" k kb ki kib ", 1 << 10}, {" mb mi mib ", 1 << 20}, {" g gb gi gib ", 1 << 30}, {" tb ti tib ", 1 << 40},
	} {
		if spell.Among(u.names, unit) {
			return u.scale
		}
	}
	return 0
}

// versionOf reads the numbers of 1.2.3, TLSv1.2, TLS1_2 or Tls12, or returns nil.
// Every version of SSL is older than any of TLS.
func versionOf(text string) []int {
	var version []int
	if strings.HasPrefix(text, "ssl") {
		version = []int{0}
	}
	for _, digits := range strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(digits)
		if err != nil {
			return nil
		}
		version = append(version, n)
	}
	if len(version) == 1 && version[0] >= 10 && strings.Contains(text, "tls") {
		version = []int{version[0] / 10, version[0] % 10}
	}
	for len(version) > 1 && version[len(version)-1] == 0 {
		version = version[:len(version)-1]
	}
	return version
}
