<View className="arguendo">
  <Style/>
  <Relations>
    <Relation value="supports"/>
    <Relation value="attacks"/>
  </Relations>
  <Labels name="unit" toName="text">
    <Label value="Premise" background="#3b82f6" hotkey="p"/>
    <Label value="Conclusion" background="#e08a00" hotkey="c"/>
  </Labels>
  <Choices name="kind" toName="text" choice="multiple"><Choice value="Not an argument" hotkey="n"/></Choices>
  <Text name="text" value="$text"/>
  <Choices name="verdict" toName="text" perRegion="true" whenTagName="unit" whenLabelValue="Conclusion" choice="single-radio" showInline="true">
    <Choice value="Sufficient" hotkey="s"/>
    <Choice value="Insufficient" hotkey="i"/>
  </Choices>
  <Choices name="checked" toName="text" perRegion="true" whenTagName="unit" whenLabelValue="Conclusion" choice="multiple"><Choice value="Checked" hotkey="k"/></Choices>
  <TextArea name="objection" toName="text" perRegion="true" whenTagName="unit" whenLabelValue="Conclusion" editable="true" rows="2" maxSubmissions="1"/>
</View>
