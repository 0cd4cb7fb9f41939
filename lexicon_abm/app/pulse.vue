<template>
  <span></span>
</template>

<script>
const pageIn = (query) => new URLSearchParams(query).get("page");

module.exports = {
  mounted() {
    this.showLink();
    window.addEventListener("popstate", this.followHistory);
    window.addEventListener("beforeunload", this.askToStay);
  },
  beforeDestroy() {
    window.removeEventListener("popstate", this.followHistory);
    window.removeEventListener("beforeunload", this.askToStay);
  },
  watch: {
    frame(frame) {
      if (document.hidden) this.drawn(frame); // it draws nothing, and its timers are held back
      else setTimeout(() => this.drawn(frame)); // after the charts that came with it
    },
    query() {
      this.showLink();
    },
  },
  methods: {
    // Each page is a step in the browser's history, so that Back stays in the app.
    showLink() {
      const isOurPage = window.solara; // and not a notebook's
      if (!isOurPage || !this.query) return;
      const isTurned = this.hasLink && pageIn(this.query) !== pageIn(location.search);
      history[isTurned ? "pushState" : "replaceState"](history.state, "", `?${this.query}`);
      this.hasLink = true;
    },
    followHistory() {
      if (!this.hasLink) return;
      if (pageIn(location.search) === pageIn(this.query)) this.showLink(); // in place of old settings
      else this.turned(pageIn(location.search));
    },
    askToStay(event) {
      if (this.has_study) event.preventDefault();
    },
  },
};
</script>
