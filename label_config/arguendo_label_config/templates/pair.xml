<View className="arguendo">
  <Style/>
  <Text name="first" value="$first"/>
  <Text name="second" value="$second"/>
  <Choices name="specificity" toName="first" choice="single-radio" showInline="true">
    <Choice value="A" hotkey="1"/>
    <Choice value="B" hotkey="2"/>
    <Choice value="Equally specific" hotkey="3"/>
  </Choices>
</View>
