package engine

// Info names the Helm that computed a report.
type Info struct {
	Major   int    `json:"major"`
	Version string `json:"version"`
}

// InfoOf names an engine.
func InfoOf(e Engine) Info { return Info{Major: e.Major(), Version: e.Version()} }
