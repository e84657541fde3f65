<View className="arguendo">
  <Style/>
  <Labels name="unit" toName="text">
    <Label value="Premise" background="#3b82f6" hotkey="p"/>
    <Label value="Conclusion" background="#e08a00" hotkey="c"/>
  </Labels>
  <Text name="text" value="$text"/>
  <Choices name="verdict" toName="text" choice="single-radio" showInline="true" required="true">
    <Choice value="Sufficient" hotkey="s"/>
    <Choice value="Insufficient" hotkey="i"/>
    <Choice value="Not an argument" hotkey="n"/>
  </Choices>
  <TextArea name="objection" toName="text" editable="true" rows="2" maxSubmissions="1"/>
</View>
