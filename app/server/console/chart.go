package console

import (
	"fmt"
	"math"
	"strconv"
)

// A chart is drawn by the template "bars", which stacks its series, or "lines".
type chart struct {
	// Title says what it shows, to those who cannot see it.
	Title string
	// Labels name the points from left to right. Each series has a value for each.
	Labels []string
	Series []series
	// Max is the top of the scale. Zero fits it to the stacked values.
	Max float64
}

// A series is one colour of a chart.
type series struct {
	Name   string
	Tone   tone
	Values []float64
}

// A mark is a bar, a point or a tick. Its measures are percentages of the plot,
// so that a chart fits any width without stretching its text.
type mark struct {
	X, Y, Width, Height float64
	Tone                tone
	Text                string
}

const (
	gridSteps = 4
	maxTicks  = 5
	// maxBar keeps a few bars from becoming slabs.
	maxBar = 6
)

// add appends a series, and returns its values to fill in.
func (c *chart) add(name string, t tone) []float64 {
	c.Series = append(c.Series, series{name, t, make([]float64, len(c.Labels))})
	return c.Series[len(c.Series)-1].Values
}

// Sum adds up the series's values.
func (s series) Sum() (sum int) {
	for _, value := range s.Values {
		sum += int(value)
	}
	return sum
}

// Sum adds up every series.
func (c chart) Sum() (sum int) {
	for _, s := range c.Series {
		sum += s.Sum()
	}
	return sum
}

// top is a round number that the grid divides evenly.
func (c chart) top() float64 {
	if c.Max > 0 {
		return c.Max
	}
	highest := float64(gridSteps)
	for i := range c.Labels {
		sum := 0.0
		for _, s := range c.Series {
			sum += s.Values[i]
		}
		highest = max(highest, sum)
	}
	unit := math.Pow(10, math.Floor(math.Log10(highest/gridSteps)))
	return math.Ceil(highest/gridSteps/unit) * unit * gridSteps
}

func (c chart) middle(i int) float64 { return round(100 * (float64(i) + 0.5) / float64(len(c.Labels))) }

func round(percent float64) float64 { return math.Round(percent*100) / 100 }

func (c chart) caption(s series, i int) string {
	return fmt.Sprintf("%s, %s: %s", c.Labels[i], s.Name, figure(s.Values[i]))
}

func figure(value float64) string { return strconv.FormatFloat(round(value), 'f', -1, 64) }

// Grid is the horizontal rules, with their values.
func (c chart) Grid() (rules []mark) {
	for step := range gridSteps + 1 {
		share := float64(step) / gridSteps
		rules = append(rules, mark{Y: 100 * (1 - share), Text: figure(c.top() * share)})
	}
	return rules
}

// Ticks are as many labels as fit a narrow screen, the last one among them.
func (c chart) Ticks() (ticks []mark) {
	for i := len(c.Labels) - 1; i >= 0; i -= (len(c.Labels) + maxTicks - 1) / maxTicks {
		ticks = append(ticks, mark{X: c.middle(i), Text: c.Labels[i]})
	}
	return ticks
}

// Bars stacks the series, the first at the bottom.
func (c chart) Bars() (bars []mark) {
	top, width := c.top(), min(70/float64(len(c.Labels)), maxBar)
	for i := range c.Labels {
		y := 100.0
		for _, s := range c.Series {
			if height := 100 * s.Values[i] / top; height > 0 {
				y -= height
				bars = append(bars, mark{round(c.middle(i) - width/2), round(y), round(width), round(height), s.Tone, c.caption(s, i)})
			}
		}
	}
	return bars
}

// Points places a series's values.
func (c chart) Points(s series) (points []mark) {
	top := c.top()
	for i, value := range s.Values {
		points = append(points, mark{X: c.middle(i), Y: round(100 * (1 - value/top)), Tone: s.Tone, Text: c.caption(s, i)})
	}
	return points
}
