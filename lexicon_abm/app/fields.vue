<template>
  <div class="lexicon-controls" :aria-busy="reading || sent > answers">
    <component v-for="section in sections" :key="section.title" :is="section.title ? 'details' : 'div'">
      <summary v-if="section.title">
        <span v-text="section.title"></span>
        <span v-if="section.chosen" class="lexicon-chosen" v-text="section.chosen"></span>
      </summary>
      <div class="lexicon-fields">
        <template v-for="field in section.rows">
          <div v-if="field.kind === 'heading'" :key="field.name" class="lexicon-group">
            <div v-text="field.label"></div>
            <div v-if="field.note" class="lexicon-story" v-text="field.note"></div>
          </div>
          <div v-else-if="field.kind === 'refusal'" :key="field.name" class="lexicon-problem">
            <div role="alert" v-text="refusal.sentence"></div>
            <template v-if="refusal.table">
              <label v-for="(column, place) in refusal.table.columns" :key="place" class="lexicon-column">
                <bdi v-text="column.cells.join(' / ')"></bdi>
                <select v-model="roles[place]" :aria-label="`Column ${place + 1}`" :disabled="!!column.role">
                  <option v-for="role in column.role ? [column.role] : ['', ...refusal.table.roles]" :key="role" :value="role" v-text="roleNames[role] || role"></option>
                </select>
              </label>
              <button v-for="(text, header) in { yes: 'The first row is a header', no: 'The first row is data' }" :key="header" class="lexicon-answer"
                :disabled="!hasRoles" @click="giveRoles(header)" v-text="text"></button>
            </template>
            <button v-for="[name, text, label] in refusal.answers" :key="label" class="lexicon-answer" @click="answer(name, text)" v-text="label"></button>
            <button v-if="refusal.can_retry" class="lexicon-answer" @click="retry()">Try again</button>
          </div>
          <div v-else :key="field.name" :class="{ 'lexicon-wide': field.wide }" :title="field.help" :data-field="field.name">
            <v-text-field
              v-if="field.kind === 'text'" :label="field.label" :value="shown(field)" :placeholder="field.hint"
              :disabled="field.disabled" persistent-placeholder dense hide-details
              @input="(text) => $set(drafts, field.name, { text, turn: Infinity })"
              @keydown.enter="confirm(field)" @blur="confirm(field)"
            ></v-text-field>
            <v-select
              v-else-if="field.kind === 'select'" :label="field.label" :value="shown(field) || null" :items="items(field)"
              :placeholder="field.hint" :menu-props="{ maxHeight: 640 }" persistent-placeholder dense hide-details
              @change="(text) => send(field, text)"
            ></v-select>
            <v-checkbox
              v-else-if="field.kind === 'check'" :label="field.label" :input-value="shown(field) === 'yes'" dense hide-details
              @change="(on) => send(field, on ? 'yes' : 'no')"
            ></v-checkbox>
            <div v-else class="lexicon-upload">
              <label>
                <span v-text="`${field.label} (${field.hint})`"></span>
                <input type="file" @change="(event) => upload(field, event.target)" />
                <span class="lexicon-file" v-text="field.text || 'Choose a file…'"></span>
              </label>
              <v-btn v-if="field.text" icon small :aria-label="`Remove ${field.text}`" @click="send(field, '')">
                <v-icon small>mdi-close</v-icon>
              </v-btn>
            </div>
            <div v-if="field.note" class="lexicon-story" v-text="field.note"></div>
          </div>
        </template>
      </div>
    </component>
  </div>
</template>

<script>
// A draft is what a field shows from the user's typing until the server has answered it.
module.exports = {
  data: () => ({ drafts: {}, sent: 0, reading: false, roles: [], roleNames: { "": "no role", i: "one person", j: "the other" } }),
  mounted() {
    document.addEventListener("mousedown", this.stayInField, true);
  },
  beforeDestroy() {
    document.removeEventListener("mousedown", this.stayInField, true);
  },
  computed: {
    sections() {
      const after = 1 + this.fields.findIndex((field) => field.name === this.refusal?.field);
      const refusal = this.refusal ? [{ name: "the refusal", kind: "refusal", section: this.fields[after - 1]?.section ?? "" }] : [];
      const rows = [...this.fields.slice(0, after), ...refusal, ...this.fields.slice(after)];
      return [...new Set(rows.map((row) => row.section))].map((title) => {
        const own = rows.filter((row) => row.section === title), set = own.filter((row) => row.is_set);
        return { title, rows: own, chosen: set.map((row) => (row.kind === "file" ? row.text : `${row.label} ${row.text}`)).join(" · ") };
      });
    },
    hasDrafts() {
      return Object.keys(this.drafts).length > 0;
    },
    hasRoles() {
      const { required, columns } = this.refusal.table;
      return required.every((role) => this.roles.includes(role)) && this.roles.some((role, place) => role !== columns[place].role);
    },
  },
  watch: {
    answers(answered) {
      for (const [name, draft] of Object.entries(this.drafts))
        if (draft.turn <= answered) this.$delete(this.drafts, name);
    },
    hasDrafts(hasDrafts) {
      this.typing(hasDrafts);
    },
    refusal: {
      immediate: true,
      handler(refusal) {
        this.roles = refusal?.table?.columns.map((column) => column.role) ?? [];
        this.$nextTick(() => {
          const problem = this.$el.querySelector(".lexicon-problem");
          problem?.closest("details")?.setAttribute("open", "");
          problem?.scrollIntoView({ block: "nearest" });
        });
      },
    },
  },
  methods: {
    shown(field) {
      return (this.drafts[field.name] ?? field).text;
    },
    items(field) {
      return field.choices.map((value) => ({ value, text: field.names?.[value] ?? (value || "(default)") }));
    },
    // Leaving a field starts a new run, and Keep and the downloads are meant for the present one.
    stayInField(event) {
      if (this.hasDrafts && event.target.closest(".lexicon-saves")) event.preventDefault();
    },
    confirm(field) {
      const draft = this.drafts[field.name];
      if (draft?.turn === Infinity) this.send(field, draft.text);
    },
    send(field, text, buffers = []) {
      this.sent = Math.max(this.sent, this.answers) + 1;
      this.$set(this.drafts, field.name, { text, turn: this.sent });
      this.edit({ name: field.name, text: text ?? "", is_file: field.kind === "file" }, buffers);
    },
    answer(name, text) {
      this.sent = Math.max(this.sent, this.answers) + 1;
      this.edit({ name, text, is_answer: true });
    },
    giveRoles(header) {
      const { field, header_key, columns } = this.refusal.table, places = {};
      this.roles.forEach((role, place) => role && (places[role] ??= []).push(place + 1));
      const given = Object.entries(places).filter(([, at]) => at.some((place) => !columns[place - 1].role));
      this.answer(field, [...given.map(([role, at]) => `${role}=${at.join("+")}`), `${header_key}=${header}`].join(", "));
    },
    async upload(field, input) {
      const [file] = input.files;
      if (!file) return;
      this.reading = true;
      const buffers = file.size <= this.most_bytes ? [await file.arrayBuffer()] : [];
      input.value = ""; // so that the same name can be chosen again
      this.send(field, file.name, buffers);
      this.reading = false;
    },
  },
};
</script>
