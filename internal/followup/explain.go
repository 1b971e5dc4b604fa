package followup

// Explain leads to the story of a key. It keeps the chart and the values of the call, which name one release.
func Explain(key string, made Call) Step {
	args := append([]string{key}, made.Args...)
	return Step{Purpose: "To see the whole story of a key", Call: made.To("explain", args...)}
}
