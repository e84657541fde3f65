<View className="arguendo essay">
  <Style>common.css</Style>
  <Style>essay.css</Style>
  <Relations>
    <Relation value="supports"/>
    <Relation value="attacks"/>
  </Relations>
  <View className="rows">
    <Text name="text" value="$text" granularity="word"/>
  </View>
  <View className="side">
    <Labels name="unit" toName="text">
      <Label value="Premise" background="#3b82f6" hotkey="p"/>
      <Label value="Conclusion" background="#f59e0b" hotkey="c"/>
      <Label value="Checked conclusion" background="#22c55e" hotkey="k"/>
    </Labels>
    <View visibleWhen="region-selected" whenTagName="unit"
          whenLabelValue="Conclusion,Checked conclusion">
      <Header value="Are its premises enough?"/>
      <Choices name="verdict" toName="text" perRegion="true" choice="single-radio" showInline="true"
               whenTagName="unit" whenLabelValue="Conclusion,Checked conclusion">
        <Choice value="Sufficient" hotkey="s"/>
        <Choice value="Insufficient" hotkey="i"/>
      </Choices>
      <Header value="Objection"/>
      <TextArea name="objection" toName="text" perRegion="true" editable="true" rows="4"
                maxSubmissions="1" showSubmitButton="false"
                whenTagName="unit" whenLabelValue="Conclusion,Checked conclusion"
                placeholder="A case in which the premises hold and the conclusion fails"/>
    </View>
    <View className="hint" visibleWhen="region-selected" whenLabelValue="Conclusion">
      <Header value="Press k to mark this verdict as checked."/>
    </View>
    <View className="hint" visibleWhen="region-selected" whenLabelValue="Premise">
      <Header value="To link it, press Alt+R and click what it supports. Change or delete links under Relations."/>
    </View>
    <View visibleWhen="no-region-selected">
      <View className="hint to-do">
        <Header value="Click each conclusion marked “check” to see its verdict and objection."/>
      </View>
      <View className="hint done">
        <Header value="No verdict is left to check."/>
      </View>
      <View className="hint">
        <Header value="An arrow means “supports”, unless it says “attacks”."/>
      </View>
    </View>
    <View className="last">
      <Choices name="kind" toName="text" choice="multiple" showInline="true">
        <Choice value="Not an argument" hotkey="n"/>
      </Choices>
    </View>
  </View>
</View>
